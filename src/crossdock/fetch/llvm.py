"""What zig lacks of LLVM: lld's Mach-O and MinGW dialects, and the tools for binaries."""

from pathlib import Path

from crossdock.fetch import debian
from crossdock.support import process

RELEASE = 22  # that of zig's clang, whose bitcode lld has to read
_FOLDER = f"usr/lib/llvm-{RELEASE}/bin"
_KEPT = (
    *("lld", "ld.lld", "ld64.lld", "llvm-objdump", "llvm-rc", "llvm-windres"),
    *("llvm-objcopy", "llvm-strip", "llvm-install-name-tool", "llvm-profdata"),
)


def command(program: str) -> list[str | Path]:
    return [*debian.loader(_root()), _root() / _FOLDER / program]


def objdump(*arguments: str | Path) -> str:
    return process.query([*command("llvm-objdump"), *arguments])


def lld_version() -> str:
    return debian.version(_root(), f"lld-{RELEASE}")


def _root() -> Path:
    arch, packages = debian.host_arch(), [f"llvm-{RELEASE}", f"lld-{RELEASE}"]
    return debian.unpacked("LLVM's linker and tools", arch, packages, finish=_prune, variant=_KEPT)


def _prune(root: Path) -> None:
    for program in (root / _FOLDER).iterdir():
        if program.name not in _KEPT:
            program.unlink()
