"""What a back end needs to know of a compiler."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from crossdock.fetch.notices import Notices


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    kind: Literal["zig", "ndk", "other"] = "other"
    env: Mapping[str, str] = frozendict()  # CC, CXX and the like
    versions: Mapping[str, str] = frozendict()
    file: Path | None = None  # a toolchain file that comes with the compiler
    roots: tuple[Path, ...] = ()  # hold the target's headers and libraries; the sysroot is first
    pkg_config: tuple[Path, ...] = ()
    # Where to find libraries that users lack. Those that an artifact needs are put into it.
    library_folders: tuple[Path, ...] = ()
    ships_cxx_runtime: bool = False  # it is one of those libraries, unless it is linked statically
    notices: Notices = field(default_factory=Notices)  # of those libraries
    link_folder: Path | None = None  # every link searches it, and the build may add to it
    build_tree: Path | None = None  # where a library may lie that a binary names without a path
    programs: tuple[Path, ...] = ()  # for PATH, in place of the machine's own
