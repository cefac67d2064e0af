"""Debug symbols: made by every compile, taken out by every link, and kept by build ID."""

import os
import re
import shlex
import shutil
from collections.abc import Collection
from pathlib import Path

from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.manifest import TargetResult
from crossdock.support import files, process
lazy from crossdock.fetch import build_tools
lazy from crossdock.formats import archive
lazy from crossdock.formats.binary import Binary, binaries_in
lazy from crossdock.runners.gdb import BY_ID, GENERATED
lazy from crossdock.toolchains import scripts, split_link

_UNSTRIPPED = "unstripped"
# No columns or checksums, so that ccache's view of a file shows all that shapes its object.
_LINE_TABLES = ("-gdwarf-4", "-gline-tables-only", "-gno-column-info")
_SOURCE_NAME = re.compile(rb"\.(?:c|cc|cpp|cxx|h|hpp|inc)(?=\0)")


def folder_in(products: Path) -> Path:
    """Where a build leaves them, so that they are cached with its files."""
    return products / ".symbols"


def record(toolchain: Path, tree: Path) -> None:
    """Have the compilers in the folder `toolchain` make symbols, and keep them in `tree`."""
    config = toolchain / "clang.cfg"
    flags = shlex.split(config.read_text())
    linker = [flag.partition("=")[2] for flag in flags if flag.startswith("--ld-path=")][-1]
    strip = files.write_launcher(toolchain / "split/strip", *build_tools.command("strip"))
    arguments = (str(files.fresh_folder(tree / _UNSTRIPPED)), str(strip), linker)
    command = scripts.module_command(split_link.__name__, *arguments, bare=True)
    splitter = files.write_launcher(toolchain / "split/ld.lld", *command)
    with config.open("a") as stream:
        print(*_LINE_TABLES, shlex.quote(f"--ld-path={splitter}"), file=stream)


def collect(shipped: Path, folder: Path, symbols: Path, sources: Collection[Path]) -> None:
    """Put in `symbols` those of the binaries in `shipped`, which were built in `folder`.

    It holds a tree for each compile. `sources` are the project's own files in such a tree.
    """
    if trees := [path.parent for path in sorted(folder.glob(f"*/{_UNSTRIPPED}"))]:
        _strip_static_libraries(shipped)
        binaries = binaries_in(shipped)
        for tree in trees:
            _collect(binaries, tree, symbols, sources)


def _collect(binaries: list[Binary], tree: Path, symbols: Path, sources: Collection[Path]) -> None:
    names: set[str] = set()
    for binary in binaries:
        if binary.build_id and (whole := tree / _UNSTRIPPED / binary.build_id).is_file():
            path = symbols / BY_ID / binary.build_id[:2] / f"{binary.build_id[2:]}.debug"
            path.parent.mkdir(parents=True, exist_ok=True)
            process.run([*build_tools.command("objcopy"), "--only-keep-debug", whole, path])
            path.chmod(0o644)
            names |= _source_names(path.read_bytes())
    # The build folder will be gone, and with it what Cython or a like tool wrote there.
    for path in (*files.walk(tree / "source"), *files.walk(tree / "build")):
        if path.name in names and path.relative_to(tree) not in sources and path.is_file():
            copy = symbols / GENERATED / path.relative_to(tree)
            copy.parent.mkdir(parents=True, exist_ok=True)
            path.copy(copy)


def pack(symbols: Path, path: Path, time: int) -> None:
    """Without any source, which the project may not want to publish."""
    (symbols / BY_ID).mkdir(parents=True, exist_ok=True)
    archive.pack(symbols / BY_ID, BY_ID, path, time)


def restored(build: Build, built: TargetResult, folder: Path, workspace: Workspace) -> Path:
    """The build's symbols, with those that it shipped in `folder`, perhaps from another machine."""
    kept = workspace.symbols(build.name)
    for asset in built.files:
        if asset.kind == "symbols":
            with files.scratch_folder() as scratch:
                top = archive.unpack(folder / asset.name, scratch)
                shutil.copytree(top, kept / BY_ID, dirs_exist_ok=True)
    return kept


def _source_names(data: bytes) -> set[str]:
    ends = (found.end() for found in _SOURCE_NAME.finditer(data))
    paths = (data[data.rfind(b"\0", 0, end) + 1 : end] for end in ends)
    return {os.fsdecode(path.rpartition(b"/")[2]) for path in paths}


def _strip_static_libraries(shipped: Path) -> None:
    """No link has taken the line tables out of these."""
    for path in files.walk(shipped):
        is_object = path.suffix in (".a", ".o") and path.is_file() and not path.is_symlink()
        if is_object and files.found_in(path, [b".debug_line\0"]):
            # It refuses what it cannot read, such as bitcode, and then changes nothing.
            process.run([*build_tools.command("strip"), "-D", "--strip-debug", path], check=False)
