"""LLVM's C++ library: its headers, and its runtime compiled from zig's sources."""

import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crossdock.fetch import packaged
from crossdock.fetch.notices import Notices
from crossdock.support import files, process
from crossdock.support.cache.keys import short_digest
from crossdock.toolchains import sysroot

_OWN_HEADERS = Path(__file__).with_name("include")
_NOTICE = "notices/libc++"
_SOURCES = ("libcxx/src", "libcxx/src/filesystem", "libcxx/src/ryu", "libcxxabi/src")
_UNUSED = ("new.cpp", "cxa_noexception.cpp")  # libc++abi has the one; the other is an alternative
_FLAGS = (
    *("-std=c++23", "-O2", "-w", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"),
    *("-D_LIBCPP_BUILDING_LIBRARY", "-D_LIBCXXABI_BUILDING_LIBRARY", "-DLIBCXX_BUILDING_LIBCXXABI"),
    "-DLIBC_NAMESPACE=__llvm_libc_common_utils",
)
_COMMON = (
    "algorithm",
    "chrono",
    "filesystem",
    "functional",
    "istream",
    "mutex",
    "ostream",
    "thread",
)
_STANDARD_HEADER = re.compile(r"^# *include <[a-z]\w*>", re.MULTILINE)

type OwnFlags = Callable[[Path], Sequence[str]]


def header_flags(root: Path, **settings: int) -> list[str]:
    """`settings` are macros of libc++'s configuration, less their prefix."""
    defines = sysroot.defines(root, of_cxx=True)
    defines |= {f"_LIBCPP_{name}": str(value) for name, value in settings.items()}
    folders = (_OWN_HEADERS, *(sysroot.library() / n / "include" for n in ("libcxx", "libcxxabi")))
    return [
        "-stdlib=libc++",
        *(f"-D{name}={value}" for name, value in defines.items()),
        *(word for folder in folders for word in ("-stdlib++-isystem", str(folder))),
    ]


def entry_name(target: str) -> str:
    return sysroot.entry_name(f"libc++-{short_digest(files.source_hashes(_OWN_HEADERS))}", target)


def notices(entry: Path, shared_name: str) -> Notices:
    return Notices(of_library={shared_name: entry / _NOTICE})


def compile_runtime(
    compiler: str, entry: Path, flags: Sequence[str], more: str = "", without: str = ""
) -> Path:
    """Make libc++.a in `entry`. `more` is a folder of sources, and `without` a file's name."""
    library = sysroot.library()
    found = (path for name in (*_SOURCES, more) if name for path in (library / name).glob("*.cpp"))
    sources = [path for path in found if path.name not in (*_UNUSED, without)]
    with files.scratch_folder() as scratch:
        # Parsing these again for each file would be half of the work.
        (scratch / "common.h").write_text("".join(f"#include <{name}>\n" for name in _COMMON))
        header = ("-xc++-header", "common.h", "-o", "common.pch")
        process.run([*_command(compiler, flags), *header], cwd=scratch, what="compiling libc++")

        def own_flags(source: Path) -> Sequence[str]:
            return ["-include-pch", str(scratch / "common.pch")] * _takes_common_headers(source)

        return compile_sources(compiler, entry, flags, sources, own_flags)


def compile_sources(
    compiler: str,
    entry: Path,
    flags: Sequence[str],
    sources: Iterable[Path],
    own_flags: OwnFlags = lambda _: (),
) -> Path:
    """Add them to libc++.a in `entry`, and put its licence there."""
    licence = sysroot.library() / "libcxx/LICENSE.TXT"
    shutil.copyfile(licence, files.fresh_folder(entry / _NOTICE) / "copyright")
    compile_archive(entry / "libc++.a", _command(compiler, flags), sources, own_flags)
    return entry / "libc++.a"


def _takes_common_headers(source: Path) -> bool:
    """Not a file that configures a standard header, or avoids them to redefine their classes."""
    *before_each, _ = _STANDARD_HEADER.split(source.read_text())
    is_of_libcxx = source.is_relative_to(sysroot.library() / "libcxx")
    return is_of_libcxx and bool(before_each) and not re.search("# *define", "".join(before_each))


def _command(compiler: str, flags: Sequence[str]) -> list[str]:
    folders = (f"-I{sysroot.library()}/libcxx/{name}" for name in ("src", "libc"))
    return [compiler, *_FLAGS, *folders, *flags]


def compile_unwinder(archive: Path, target: Sequence[str], names: Iterable[str]) -> None:
    """Add to `archive` the files of LLVM's libunwind that match `names`."""
    folder = sysroot.library() / "libunwind"
    flags = [*target, f"-I{folder / 'include'}", f"-ffile-prefix-map={folder}=libunwind"]
    flags += ["-O2", "-w", "-DNDEBUG", "-fno-exceptions", "-fno-rtti", "-ffunction-sections"]
    flags += ["-D_LIBUNWIND_IS_NATIVE_ONLY", "-D_LIBUNWIND_HIDE_SYMBOLS", "-funwind-tables"]
    sources = (path for name in names for path in folder.glob(f"src/{name}"))
    compile_archive(archive, [packaged.zig(), "clang", *flags], sources)


def compile_archive(
    archive: Path,
    compiler: process.Command,
    sources: Iterable[Path],
    own_flags: OwnFlags = lambda _: (),
) -> None:
    """Add the objects of `sources` to `archive`, which may be new."""
    with files.scratch_folder() as scratch, ThreadPoolExecutor(process.cores()) as pool:

        def compile_one(number: int, source: Path) -> Path:
            output = scratch / f"{number}-{source.stem}.o"
            command: process.Command = [*compiler, *own_flags(source), "-c", source, "-o", output]
            process.run(command, what=f"compiling {source.name}")
            return output

        ordered = sorted(sources)
        sysroot.add_to_archive(archive, *pool.map(compile_one, range(len(ordered)), ordered))
