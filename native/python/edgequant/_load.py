"""GGUF files, read through the gguf package."""

import math
import os
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._runtime import FORMATS
from ._tensor import Tensor

if TYPE_CHECKING:
    import gguf

_MAX_ITEMS = 1 << 22  # in a metadata list; the largest vocabularies have an eighth of that


class _Watch:
    """Notices a file that is rewritten in place, which its mapping would show."""

    def __init__(self, path: str) -> None:
        self.path, self.absolute_path = path, Path(path).absolute()
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor).atexit = False
        self._opened = os.fstat(self._descriptor)

    def check(self, wanted: str) -> None:
        """Call before each read: a mapped page that the file no longer has ends the process."""
        now, then = os.fstat(self._descriptor), self._opened
        if (now.st_size, now.st_mtime_ns) != (then.st_size, then.st_mtime_ns):
            event = "cut off" if now.st_size < then.st_size else "changed"
            raise ValueError(
                f"{self.path} was {event} after it was opened; load it again to read {wanted}"
            )


class GGUFFile(Mapping[str, Tensor]):
    """The tensors of a mapped GGUF file, by name. Each is read when it is first asked for."""

    def __init__(self, watch: _Watch, reader: "gguf.GGUFReader") -> None:
        self._watch, self._path = watch, watch.path
        self._fields = reader.fields
        self._entries = {entry.name: entry for entry in reader.tensors}
        self._tensors: dict[str, Tensor] = {}
        self._mapped = reader.data

    @property
    def metadata(self) -> Mapping[str, Any]:
        """The file's keys and values, such as "general.architecture"."""
        return _Metadata(self._watch, self._fields)

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._tensors:
            if name not in self._entries:
                raise KeyError(f"{self._path} has no tensor named {name!r}")
            self._tensors[name] = self._read(self._entries[name])
        return self._tensors[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        self._watch.check("its tensors")
        return load, (self._watch.absolute_path,)

    def __repr__(self) -> str:
        return f"<edgequant.GGUFFile {self._path!r}, {len(self)} tensors>"

    def _read(self, entry: "gguf.ReaderTensor") -> Tensor:
        format = entry.tensor_type.name
        if format not in FORMATS:
            raise ValueError(
                f"{self._path}: {entry.name} has the format {format}; "
                f"edgequant supports {', '.join(FORMATS)}"
            )
        self._watch.check(entry.name)
        cols, *others = entry.shape.tolist() or [1]
        blocks = np.asarray(self._mapped[entry.data_offset : entry.data_offset + entry.n_bytes])
        return Tensor(blocks, format, (math.prod(others), cols))


class _Metadata(Mapping[str, Any]):
    """Decodes values on demand: a vocabulary is large."""

    def __init__(self, watch: _Watch, fields: Mapping[str, "gguf.ReaderField"]) -> None:
        self._watch, self._fields = watch, fields

    def __getitem__(self, key: str) -> Any:
        field = self._fields[key]
        self._watch.check(key)
        try:
            return field.contents()
        except UnicodeDecodeError:
            raise ValueError(f"{self._watch.path}: {key} holds text that is not UTF-8") from None

    def __contains__(self, key: object) -> bool:
        return key in self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


def load(path: str | os.PathLike[str]) -> GGUFFile:
    """Map a GGUF file. A vector becomes one row; more dimensions are folded into the rows."""
    try:
        import gguf
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"edgequant.load needs the gguf package ({error}): pip install gguf", name=error.name
        ) from None

    class Reader(gguf.GGUFReader):
        # GGUFReader takes a short read for an empty value, and follows a damaged count for ever.
        def _get(self, offset: int, dtype: Any, count: int = 1, override_order: Any = None) -> Any:
            kind = np.dtype(dtype).newbyteorder(override_order or self.byte_order)
            end = int(offset) + kind.itemsize * int(count)
            if end > len(self.data):
                raise ValueError(f"it is cut off: it has {len(self.data)} bytes and needs {end}")
            # A plain view is also several times cheaper than a slice of a memmap.
            return np.ndarray(int(count), kind, self.data, int(offset))

        def _get_field_parts(self, orig_offs: int, raw_type: int) -> Any:
            if int(raw_type) == gguf.GGUFValueType.ARRAY:
                items = int(self._get(orig_offs + 4, np.uint64)[0])
                if items > _MAX_ITEMS:
                    raise ValueError(f"a list has {items} items; the limit is {_MAX_ITEMS}")
            return super()._get_field_parts(orig_offs, int(raw_type))

    name = os.fsdecode(path)
    watch = _Watch(name)
    try:
        with np.errstate(over="raise"):  # an offset that wraps round would point into the header
            reader = Reader(name)
    except (ValueError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"{name} is not a valid GGUF file: {error}") from None
    if reader.endianess != gguf.GGUFEndian.LITTLE:
        raise ValueError(f"{name} is big-endian; edgequant reads little-endian files on every CPU")
    return GGUFFile(watch, reader)
