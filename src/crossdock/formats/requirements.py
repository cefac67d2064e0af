"""What a wheel or an sdist says that it depends on."""

import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

lazy from packaging.metadata import parse_email
lazy from packaging.requirements import InvalidRequirement, Requirement


def requires_dist(path: Path) -> tuple[str, ...]:
    """The lines that pip can read. A file that is no package has none; the audit speaks to that."""
    metadata = b""
    with suppress(zipfile.BadZipFile, tarfile.TarError, KeyError):
        if path.suffix == ".whl":
            with zipfile.ZipFile(path) as wheel:
                names = (n for n in wheel.namelist() if n.partition(".dist-info/")[2] == "METADATA")
                metadata = wheel.read(min(names, key=lambda name: name.count("/"), default=""))
        else:
            with tarfile.open(path) as sdist:
                member = sdist.extractfile(f"{path.name.removesuffix('.tar.gz')}/PKG-INFO")
                metadata = member.read() if member else b""
    found = []
    for text in parse_email(metadata)[0].get("requires_dist", ()):
        with suppress(InvalidRequirement):
            found.append(str(Requirement(text)))
    return tuple(found)
