"""GGUF files as mappings."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ._file import ChangedError, UnchangedFile
from ._header import Entry, Field, Format, read_header, read_value
from ._runtime import FORMATS
from ._tensor import Tensor


class GGUFFile(Mapping[str, Tensor]):
    """The tensors of a GGUF file, by name. Each is read when it is first asked for."""

    def __init__(
        self, file: UnchangedFile, fields: Mapping[str, Field], entries: Mapping[str, Entry]
    ) -> None:
        self._file, self._fields, self._entries = file, fields, entries
        self._tensors: dict[str, Tensor] = {}

    @property
    def metadata(self) -> Mapping[str, Any]:
        """The file's keys and values, such as "general.architecture"."""
        return _Metadata(self._file, self._fields)

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._tensors:
            if name not in self._entries:
                raise KeyError(f"{self._file.path} has no tensor named {name!r}")
            self._tensors.setdefault(name, self._read(name, self._entries[name]))
        return self._tensors[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        self._file.check("its tensors")
        if not self._file.is_at_path():
            raise ValueError(f"{self._file.path} was moved or replaced, so it cannot be pickled")
        return _load_again, (self._file.absolute_path, self._file.version)

    def __repr__(self) -> str:
        return f"<edgequant.GGUFFile {self._file.path!r}, {len(self)} tensors>"

    def _read(self, name: str, entry: Entry) -> Tensor:
        if entry.format not in FORMATS:
            raise ValueError(
                f"{self._file.path}: {name} has the format {entry.format}; "
                f"edgequant supports {', '.join(FORMATS)}"
            )
        return Tensor(self._file.read(entry.offset, entry.size, name), entry.format, entry.shape)


class _Metadata(Mapping[str, Any]):
    """Reads values on demand: a vocabulary is large."""

    def __init__(self, file: UnchangedFile, fields: Mapping[str, Field]) -> None:
        self._file, self._fields = file, fields

    def __getitem__(self, key: str) -> Any:
        try:
            return read_value(self._file, key, self._fields[key])
        except UnicodeDecodeError:
            raise ValueError(f"{self._file.path}: {key} holds text that is not UTF-8") from None

    def __contains__(self, key: object) -> bool:
        return key in self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


def load(path: str | os.PathLike[str]) -> GGUFFile:
    """Open a GGUF file. A vector becomes one row; more dimensions are folded into the rows."""
    formats, file = _known_formats(), UnchangedFile(os.fsdecode(path))
    try:
        return GGUFFile(file, *read_header(file, formats))
    except ChangedError:
        raise
    except ValueError as error:
        raise ValueError(f"{file.path} is not a valid GGUF file: {error}") from None


def _load_again(path: Path, version: tuple[int, int]) -> GGUFFile:
    model = load(path)
    if model._file.version != version:
        raise ValueError(f"{path} was changed after it was pickled")
    return model


def _known_formats() -> dict[int, Format]:
    """All of GGUF's, so that a file can be checked even where it has some that we do not read."""
    try:
        from gguf import GGML_QUANT_SIZES
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"edgequant.load needs the gguf package ({error}): pip install gguf", name=error.name
        ) from None
    return {kind.value: Format(kind.name, *sizes) for kind, sizes in GGML_QUANT_SIZES.items()}
