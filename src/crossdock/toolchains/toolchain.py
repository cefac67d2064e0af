"""What a builder needs to know of a compiler."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Toolchain:
    cmake_file: Path
    programs: Mapping[str, Path]  # by their usual variables: CC, CXX, AR
    versions: Mapping[str, str]

    def environment(self) -> dict[str, str]:
        paths = {"CMAKE_TOOLCHAIN_FILE": self.cmake_file, **self.programs}
        return {name: str(path) for name, path in paths.items()}
