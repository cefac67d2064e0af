"""What a sysroot takes from zig, so that the plain clang driver can compile and link.

`zig cc` is no drop-in compiler: it misreads -march, refuses many linker flags and rebuilds its
runtime when flags change. Here it runs once per target, to make the C library's files.
"""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from crossdock.fetch import packaged
from crossdock.support import files, process

RTLIB = "--rtlib=compiler-rt"  # with any other, clang ignores target_clones on arm64
STATIC_LIBC = "libc.a"
_LAYOUT = 4  # raise it when the folders' contents change
_UNWANTED = re.compile("^NDEBUG$|DISABLE_VISIBILITY_ANNOTATIONS")
_RESOURCES = "clang"
_HEADERS, _VERSIONS = "headers.json", "versions.json"


def library() -> Path:
    """zig's folder of headers and sources."""
    return packaged.zig().parent / "lib"


def entry_name(part: str, target: str) -> str:
    return f"{part}-{target}-zig{packaged.versions('ziglang')['ziglang']}-{_LAYOUT}"


def header_flags(root: Path) -> list[str]:
    """Those of the compiler and the C library."""
    return [
        *(
            "-nostdlibinc",
            f"-resource-dir={root / _RESOURCES}",
            f"-idirafter{library() / 'include'}",
        ),
        *(f"-D{name}={value}" for name, value in defines(root, of_cxx=False).items()),
        *(f"-idirafter{folder}" for folder in header_folders(root)),
    ]


def header_folders(root: Path) -> list[Path]:
    """Those of zig's that hold the C library's headers."""
    return [library() / folder for folder in _read(root / _HEADERS)["folders"]]


def defines(root: Path, of_cxx: bool) -> dict[str, str]:
    recorded = _read(root / _HEADERS)["defines"].items()
    return {name: value for name, value in recorded if name.startswith("_LIBC") == of_cxx}


def record_headers(root: Path, folders: Iterable[str], macros: Mapping[str, str]) -> None:
    """`folders` are relative to zig's."""
    (root / _HEADERS).write_text(json.dumps({"folders": list(folders), "defines": macros}))


def versions(root: Path) -> dict[str, str]:
    """Of the packages that it was made from."""
    return _read(root / _VERSIONS)


def record_versions(root: Path, packages: Mapping[str, str]) -> None:
    (root / _VERSIONS).write_text(json.dumps(packages))


def builtins(root: Path, target: Iterable[str]) -> Path:
    """Where clang expects the compiler's runtime."""
    options = (f"-resource-dir={root / _RESOURCES}", RTLIB, "-print-libgcc-file-name")
    path = Path(process.query([packaged.zig(), "clang", *target, *options]).strip())
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def add_to_archive(archive: Path, *members: Path) -> None:
    """Of a member that is an archive itself, the contents are added."""
    process.run([packaged.zig(), "ar", "qcsDL", archive, *members])


def remove_from_archive(archive: Path, *names: str) -> None:
    process.run([packaged.zig(), "ar", "dsD", archive, *names])


def write_empty(folder: Path, *names: str) -> None:
    """Libraries and objects that a link may name, and whose contents are elsewhere."""
    for name in names:
        (folder / name).write_text("!<arch>\n")


@dataclass(frozen=True)
class Zig:
    """`zig cc` for one target, in a folder that is thrown away with its cache."""

    target: str
    scratch: Path
    env: dict[str, str] = field(default_factory=dict)

    def link_inputs(self, *arguments: str) -> list[Path]:
        """The files of the C library that zig makes for this link."""
        paths = (self.scratch / word for word in self._run("cc", *arguments, "-o", "linked"))
        made = (p for p in paths if p.is_relative_to(self.scratch / "cache") and p.is_file())
        return [path for path in made if path.stem != "main"]

    def headers(self) -> tuple[list[str], dict[str, str]]:
        """The C library's folders, and the macros that it and libc++ are configured with."""
        pairs = list(pairwise(self._run("c++", "-###", "-c", "main.c")))
        top = library().resolve()
        folders = (os.path.relpath(value, top) for flag, value in pairs if flag == "-isystem")
        macros = (v.partition("=") for f, v in pairs if f == "-D" and not _UNWANTED.search(v))
        return (
            [folder for folder in folders if folder.startswith("libc/")],
            {name: value or "1" for name, _, value in macros},
        )

    def _run(self, driver: str, *arguments: str) -> list[str]:
        """Give the words of the last command that the driver printed."""
        cache = str(self.scratch / "cache")
        env = {"PATH": os.defpath, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
        command: process.Command = [packaged.zig(), driver, "-target", self.target, "-O2", "-g0"]
        env |= {"ZIG_VERBOSE_LINK": "1", **self.env}
        output = process.run([*command, "-s", *arguments], cwd=self.scratch, env=env).output
        return shlex.split(output.splitlines()[-1]) if output else []


@contextmanager
def zig_for(target: str) -> Iterator[Zig]:
    """`target` is zig's, such as `aarch64-linux-gnu.2.17`. Its folder has a program, main.c."""
    with files.scratch_folder() as scratch:
        (scratch / "main.c").write_text("int main(void) { return 0; }\n")
        yield Zig(target, scratch)


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text()))
