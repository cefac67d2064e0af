"""The libraries that object files ask the linker for, through `#pragma comment(lib, ...)`."""

import re
import struct
from collections.abc import Iterator

_ARCHIVE = b"!<arch>\n"
_MEMBER_HEADER = 60
_LIBRARY = re.compile(rb'(?i)[-/]DEFAULTLIB:(?:"([^"]+)"|([^\s\0]+))')


def default_libraries(data: bytes) -> Iterator[str]:
    """`data` is a COFF object or an archive of them."""
    for member in _members(data) if data.startswith(_ARCHIVE) else [data]:
        # The name first occurs in its section's header.
        if 0 <= (header := member.find(b".drectve")) <= len(member) - 24:
            size, start = struct.unpack_from("<II", member, header + 16)
            for quoted, plain in _LIBRARY.findall(member[start : start + size]):
                yield (quoted or plain).decode(errors="replace")


def _members(archive: bytes) -> Iterator[bytes]:
    start = len(_ARCHIVE) + _MEMBER_HEADER
    while start <= len(archive) and (field := archive[start - 12 : start - 2].strip()).isdigit():
        size = int(field)
        yield archive[start : start + size]
        start += size + size % 2 + _MEMBER_HEADER
