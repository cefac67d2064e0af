"""Apple's universal files: several architectures' files behind one table."""

import shutil
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

MAGIC = b"\xca\xfe\xba\xbe"
_HEADER, _ENTRY = struct.Struct(">4sI"), struct.Struct(">5I")
_CPUS = {"arm64": (0x0100000C, 0), "x86_64": (0x01000007, 3)}  # type and subtype


def join(parts: Mapping[str, Path], path: Path, alignment_bits: int = 3) -> None:
    """Write the files in `parts`, by architecture, as one file."""
    with path.open("wb") as output:
        table = _HEADER.pack(MAGIC, len(parts))
        output.write(bytes(_HEADER.size + _ENTRY.size * len(parts)))
        for arch, part in parts.items():
            output.write(bytes(-output.tell() % (1 << alignment_bits)))
            table += _ENTRY.pack(*_CPUS[arch], output.tell(), part.stat().st_size, alignment_bits)
            with part.open("rb") as source:
                shutil.copyfileobj(source, output)
        output.seek(0)
        output.write(table)


def split(data: bytes) -> Iterator[bytes]:
    """Each architecture's bytes. A file that is not universal is its own only part."""
    if not data.startswith(MAGIC):
        yield data
        return
    for index in range(_HEADER.unpack_from(data)[1]):
        *_, offset, size, _ = _ENTRY.unpack_from(data, _HEADER.size + _ENTRY.size * index)
        yield data[offset : offset + size]
