"""LLVM's disassembler, which zig does not carry."""

from pathlib import Path

from crossdock.fetch import debian
from crossdock.support import process

_RELEASE = 22  # the first that knows Hexagon v81
_OBJDUMP = f"usr/lib/llvm-{_RELEASE}/bin/llvm-objdump"


def objdump(*arguments: str | Path) -> str:
    arch, packages = debian.host_arch(), [f"llvm-{_RELEASE}"]
    root = debian.unpacked("LLVM's disassembler", arch, packages, finish=_prune, variant=_OBJDUMP)
    return process.query([*debian.loader(root), root / _OBJDUMP, *arguments])


def _prune(root: Path) -> None:
    for program in (root / _OBJDUMP).parent.iterdir():
        if program != root / _OBJDUMP:
            program.unlink()
