"""Pyodide, which is Python in a browser. cibuildwheel builds and tests its wheels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, override

from crossdock.hardware.architectures import ARCHES
from crossdock.systems.base import System
from crossdock.systems.wording import Wording
lazy from crossdock.formats.binary import Binary

_ABIS = {12: "2024.0", 13: "2025.0", 14: "2026.0", 15: "2026.5"}  # one for each Python


class Pyodide(System):
    os_name = "Emscripten"
    is_portable = False
    has_toolchain = False
    wording = Wording(name="Pyodide")
    oldest_python = min(_ABIS)

    @override
    def for_python(self, minor: int, is_claimed: bool, uses_rust: bool) -> Self:
        return replace(self, floor=_ABIS.get(minor, self.floor))

    @property
    @override
    def wheel_tag(self) -> str:
        return f"pyemscripten_{self.floor.replace('.', '_')}_{self.processor}"

    @override
    def shipped_tag(self, built: str) -> str:
        """The tag names an ABI, which only the builder knows."""
        return built

    @override
    def has_code(self, tree: Path, binaries: Sequence[Binary]) -> bool:
        return any(path.read_bytes().startswith(b"\0asm") for path in tree.rglob("*.so"))

    @override
    def findings(self, binary: Binary, tree: Path) -> Iterator[str]:
        yield f"is {binary.format} {binary.machine}, the wrong architecture: pyodide is WebAssembly"


# x86 has the same sizes and byte order.
PLATFORMS = [Pyodide(name="pyodide", arch=ARCHES["x86"], processor="wasm32", oldest=_ABIS[12])]
