"""What a builder needs to know of a compiler."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.fetch.notices import Notices


@dataclass(frozen=True)
class Toolchain:
    cmake_file: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)  # CC, CXX and the like
    versions: Mapping[str, str] = field(default_factory=dict)
    # Where to find libraries that users lack. Those that an artifact needs are put into it.
    library_folders: tuple[Path, ...] = ()
    notices: Notices = field(default_factory=Notices)  # of those libraries
    programs: tuple[Path, ...] = ()  # for PATH, in place of the machine's own
    precompiles: bool = False  # its `c++` command uses shared openings

    def environment(self) -> dict[str, str]:
        file = {"CMAKE_TOOLCHAIN_FILE": str(self.cmake_file)} if self.cmake_file else {}
        return {**file, **self.env}
