"""The upstream source of a Debian source package, without Debian's patches."""

import re
import tarfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from debian.debian_support import Version

from crossdock.fetch.debian import release
from crossdock.fetch.debian.index import Index
from crossdock.fetch.debian.mirrors import Mirrors, Unavailable
from crossdock.support import files

# Not Debian's own tarball, nor a signature. Some sources come in several components.
_UPSTREAM = re.compile(r"(?:\.orig(?:-([\w-]+))?|(?<!\.debian))\.tar\.\w+$")


def unpack_source(mirrors: Mirrors, package: str, suites: Iterable[str], folder: Path) -> str:
    """From the first suite that has it. A mirror may lack a version that its index names."""
    reasons = []
    for suite in suites:
        try:
            with closing(
                Index(mirrors, signed := release.fetch(mirrors, suite), "source")
            ) as index:
                stanzas = list(index.stanzas(package))
        except Unavailable as error:
            reasons.append(str(error))
            continue
        for stanza in sorted(stanzas, key=lambda each: Version(each["Version"]), reverse=True):
            listed = release.listed_files(stanza["Checksums-Sha256"], f"{stanza['Directory']}/")
            try:
                tarballs = {
                    found[1] or "": mirrors.cached(signed.addresses, file)
                    for file in listed
                    if (found := _UPSTREAM.search(file.path))
                }
            except Unavailable as error:
                reasons.append(str(error))
                continue
            for component, tarball in sorted(tarballs.items()):
                _extract(tarball, folder / component)
            return str(stanza["Version"])
    raise Unavailable("; ".join(reasons) or f"there is no source package {package}")


def _extract(tarball: Path, folder: Path) -> None:
    """Without the one folder that holds everything, if there is one."""
    scratch = files.fresh_folder(folder / ".unpacking")
    with tarfile.open(tarball) as archive:
        archive.extractall(scratch, filter="data")
    top = list(scratch.iterdir())
    is_wrapped = len(top) == 1 and top[0].is_dir(follow_symlinks=False)
    for entry in list(top[0].iterdir()) if is_wrapped else top:
        entry.rename(folder / entry.name)
    files.remove(scratch)
