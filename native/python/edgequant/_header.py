"""Parses a GGUF file's header. The gguf package's reader cannot serve, because it maps the file."""

import math
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._file import UnchangedFile

_MAX_ITEMS = 1 << 22  # in a metadata list; the largest vocabularies have an eighth of that
_MAX_DEPTH = 64  # of lists within lists
_WINDOW = 1 << 16

# By GGUF's value type.
_LETTERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_UINT32, _STRING, _LIST, _UINT64 = 4, 8, 9, 10


class Format(NamedTuple):
    name: str
    block_weights: int
    block_bytes: int


class Field(NamedTuple):
    """Where a metadata value lies."""

    type: int
    offset: int


class Entry(NamedTuple):
    """Where a tensor lies."""

    format: str
    shape: tuple[int, int]
    offset: int
    size: int


class _Cursor:
    def __init__(self, file: UnchangedFile, offset: int, wanted: str) -> None:
        self._file, self._wanted = file, wanted
        self.offset = self._start = offset
        self._window = b""

    def skip(self, size: int) -> None:
        self.offset += size
        _need(self._file, self.offset)

    def take(self, size: int) -> bytes:
        at = self.offset - self._start
        if at + size > len(self._window):
            _need(self._file, self.offset + size)
            length = min(max(size, _WINDOW), self._file.size - self.offset)
            self._window = self._file.read(self.offset, length, self._wanted).tobytes()
            self._start, at = self.offset, 0
        self.offset += size
        return self._window[at : at + size]

    def integer(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def text(self) -> str:
        return self.take(self.integer(8)).decode()

    def values(self, type: int, count: int, *, keep: bool, depth: int = 0) -> list[Any]:
        """Read `count` values, or without `keep` only pass them."""
        if type == _LIST:
            lists = [self._list(keep, depth + 1) for _ in range(count)]
            return lists if keep else []
        if type == _STRING:
            if keep:
                return [self.text() for _ in range(count)]
            for _ in range(count):
                self.skip(self.integer(8))
            return []
        if type not in _LETTERS:
            raise ValueError(f"there is no value type {type}")
        layout = struct.Struct(f"<{count}{_LETTERS[type]}")
        if keep:
            return list(layout.unpack(self.take(layout.size)))
        self.skip(layout.size)
        return []

    def _list(self, keep: bool, depth: int) -> list[Any]:
        type, count = self.integer(4), self.integer(8)
        if count > _MAX_ITEMS:
            raise ValueError(f"a list has {count} items; the limit is {_MAX_ITEMS}")
        if depth > _MAX_DEPTH:
            raise ValueError(f"its lists pass the recursion limit of {_MAX_DEPTH}")
        return self.values(type, count, keep=keep, depth=depth)


def read_value(file: UnchangedFile, key: str, field: Field) -> Any:
    return _Cursor(file, field.offset, key).values(field.type, 1, keep=True)[0]


def read_header(
    file: UnchangedFile, formats: Mapping[int, Format]
) -> tuple[dict[str, Field], dict[str, Entry]]:
    """The metadata and the tensors, by name."""
    cursor = _Cursor(file, 0, "its header")
    if cursor.take(4) != b"GGUF":
        raise ValueError("GGUF magic is missing")
    if (version := cursor.integer(4)) in (2 << 24, 3 << 24):
        raise ValueError("it is big-endian; edgequant reads little-endian files on every CPU")
    if version not in (2, 3):
        raise ValueError(f"it has version {version}, not 2 or 3")
    tensor_count, field_count = cursor.integer(8), cursor.integer(8)

    # The gguf package gives the fixed fields these names.
    fields = {
        "GGUF.version": Field(_UINT32, 4),
        "GGUF.tensor_count": Field(_UINT64, 8),
        "GGUF.kv_count": Field(_UINT64, 16),
    }
    for _ in range(field_count):
        key = _new_name(cursor, fields)
        fields[key] = Field(cursor.integer(4), cursor.offset)
        cursor.values(fields[key].type, 1, keep=False)

    entries: dict[str, Entry] = {}
    for _ in range(tensor_count):
        name = _new_name(cursor, entries)
        entries[name] = _read_entry(cursor, name, formats)
    return fields, _place(file, entries, cursor.offset, _alignment(file, fields))


def _new_name(cursor: _Cursor, taken: Mapping[str, object]) -> str:
    if (name := cursor.text()) in taken:
        raise ValueError(f"it has {name!r} twice")
    return name


def _read_entry(cursor: _Cursor, name: str, formats: Mapping[int, Format]) -> Entry:
    if (dimensions := cursor.integer(4)) > _MAX_DEPTH:
        raise ValueError(f"{name} has {dimensions} dimensions")
    cols, *others = cursor.values(_UINT64, dimensions, keep=True) or [1]
    if (number := cursor.integer(4)) not in formats:
        raise ValueError(f"{name} has the unknown format {number}")
    format, rows = formats[number], math.prod(others)
    blocks, rest = divmod(cols, format.block_weights)
    if rest:
        raise ValueError(f"the rows of {name} are not whole blocks of {format.name}")
    return Entry(format.name, (rows, cols), cursor.integer(8), rows * blocks * format.block_bytes)


def _alignment(file: UnchangedFile, fields: Mapping[str, Field]) -> int:
    if (field := fields.get(key := "general.alignment")) is None:
        return 32
    alignment: int = read_value(file, key, field) if field.type == _UINT32 else 0
    if alignment.bit_count() != 1:
        raise ValueError(f"{key} is not a 32-bit power of two")
    return alignment


def _place(
    file: UnchangedFile, entries: Mapping[str, Entry], header_size: int, alignment: int
) -> dict[str, Entry]:
    """Check the tensors' offsets, and count them from the start of the file."""
    start, end = header_size + -header_size % alignment, 0
    for name, entry in sorted(entries.items(), key=lambda item: (item[1].offset, item[1].size)):
        if entry.offset < end or entry.offset % alignment:
            raise ValueError(f"{name} is not aligned, or overlaps another tensor")
        end = entry.offset + entry.size
        _need(file, start + end)
    return {name: entry._replace(offset=start + entry.offset) for name, entry in entries.items()}


def _need(file: UnchangedFile, size: int) -> None:
    if size > file.size:
        raise ValueError(f"it is cut off: it has {file.size} bytes and needs {size}")
