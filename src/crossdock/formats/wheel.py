"""Wheels: retagged for the row, and with nothing of the user or the clock."""

import base64
import csv
import email
import re
from email.message import Message
from functools import cache
from pathlib import Path

from packaging.tags import compatible_tags, cpython_tags, parse_tag
from packaging.utils import parse_wheel_filename

from crossdock.formats import zipped
from crossdock.support import files
from crossdock.support.errors import AuditError


def unpack(path: Path, folder: Path) -> Path:
    return zipped.unpack(path, folder)


def dist_info(tree: Path) -> Path:
    found = list(tree.glob("*.dist-info"))
    if len(found) != 1:
        raise AuditError(f"a wheel needs one .dist-info folder, and this one has {len(found)}")
    return found[0]


def headers(path: Path) -> Message:
    """METADATA, WHEEL or PKG-INFO."""
    return email.message_from_string(path.read_text(encoding="utf-8"))


def bare_tag(platform: str) -> str:
    """A platform tag without its version, such as `macosx_arm64`."""
    return re.sub(r"(_\d+)+(?=_[a-z])", "", platform, count=1)


def serves(name: str, python: str) -> bool:
    """Whether a Python such as `3.15t` takes the wheel, on the wheel's own platform."""
    return _takes(python, *name.split("-")[-3:-1])


@cache
def _takes(python: str, interpreter: str, abi: str) -> bool:
    if python.startswith("pypy"):
        # Its ABI tag changes with PyPy's own version.
        number = python.removeprefix("pypy")
        is_own = interpreter == f"pp{number.replace('.', '')}"
        return is_own or (abi == "none" and _takes(number, interpreter, abi))
    version, own = (3, int(python[2:].removesuffix("t"))), f"cp{python.replace('.', '')}"
    accepted = {
        *cpython_tags(version, [own], ["any"]),
        *compatible_tags(version, f"cp3{version[1]}", ["any"]),
    }
    return not accepted.isdisjoint(parse_tag(f"{interpreter}-{abi}-any"))


def pack(tree: Path, path: Path, timestamp: int, compress: bool = True) -> None:
    """Write the unpacked wheel `tree` to `path`, with the tags that the name gives."""
    info = dist_info(tree)
    tags = "".join(sorted(f"Tag: {tag}\n" for tag in parse_wheel_filename(path.name)[3]))
    if build := parse_wheel_filename(path.name)[2]:
        tags += f"Build: {build[0]}{build[1]}\n"
    untagged = re.sub(r"^(Tag|Build):.*\n?", "", (info / "WHEEL").read_text(), flags=re.MULTILINE)
    (info / "WHEEL").write_text(f"{untagged.rstrip()}\n{tags}")
    record = info / "RECORD"
    members = [member for member in files.walk(tree) if member.is_file() and member != record]
    members.sort(key=lambda member: member.is_relative_to(info))
    with record.open("w", newline="", encoding="utf-8") as stream:
        rows = csv.writer(stream, lineterminator="\n")
        for member in members:
            digest = base64.urlsafe_b64encode(bytes.fromhex(files.sha256(member))).rstrip(b"=")
            size = member.stat().st_size
            rows.writerow((member.relative_to(tree), f"sha256={digest.decode()}", size))
        rows.writerow((record.relative_to(tree), "", ""))
    zipped.pack(tree, (*members, record), path, timestamp, compress)
