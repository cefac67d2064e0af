"""GGUF files, read through the gguf package."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._runtime import FORMATS
from ._tensor import Tensor

if TYPE_CHECKING:
    import gguf

_MAX_ITEMS = 1 << 22  # in a metadata list; the largest vocabularies have an eighth of that


class GGUFFile(Mapping[str, Tensor]):
    """The tensors of a mapped GGUF file, by name. Each is read when it is first asked for."""

    def __init__(self, path: str, reader: "gguf.GGUFReader") -> None:
        self._path = path
        self._fields = reader.fields
        self._entries = {entry.name: entry for entry in reader.tensors}
        self._tensors: dict[str, Tensor] = {}
        self._mapped = reader.data

    @property
    def metadata(self) -> Mapping[str, Any]:
        """The file's keys and values, such as "general.architecture"."""
        return _Metadata(self._fields)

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

    def __repr__(self) -> str:
        return f"<edgequant.GGUFFile {self._path!r}, {len(self)} tensors>"

    def _read(self, entry: "gguf.ReaderTensor") -> Tensor:
        format = entry.tensor_type.name
        if format not in FORMATS:
            raise ValueError(
                f"{self._path}: {entry.name} has the format {format}; "
                f"edgequant supports {', '.join(FORMATS)}"
            )
        end = entry.data_offset + entry.n_bytes
        # Touching a mapped page that the file no longer has would end the process.
        if self._mapped.base.size() < end:  # type: ignore[union-attr, operator]
            raise ValueError(f"{self._path} was cut off after it was opened: {entry.name} is gone")
        cols, *others = entry.shape.tolist() or [1]
        blocks = np.asarray(self._mapped[entry.data_offset : end])
        return Tensor(blocks, format, (math.prod(others), cols))


class _Metadata(Mapping[str, Any]):
    """Decodes values on demand: a vocabulary is large."""

    def __init__(self, fields: Mapping[str, "gguf.ReaderField"]) -> None:
        self._fields = fields

    def __getitem__(self, key: str) -> Any:
        return self._fields[key].contents()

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
    try:
        reader = Reader(name)
    except (ValueError, LookupError, OverflowError, RecursionError) as error:
        raise ValueError(f"{name} is not a valid GGUF file: {error}") from None
    if reader.endianess != gguf.GGUFEndian.LITTLE:
        raise ValueError(f"{name} is big-endian; edgequant reads little-endian files on every CPU")
    return GGUFFile(name, reader)
