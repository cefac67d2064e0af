"""The instructions that QEMU must not see: listed by the compiler, encoded by its assembler."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

lazy from elftools.elf.elffile import ELFFile

from crossdock.fetch import packaged
from crossdock.hardware.hexagon import ARCHES
from crossdock.support import process
from crossdock.toolchains import hexagon

_LISTED = re.compile(r"#if __HVX_ARCH__ >= (\d+)|Assembly Syntax: +(\S+)")
_FLOAT = re.compile(r"\.(sf|hf|qf|bf|f8)")
_NEWEST_IN_QEMU = 69
_SCALAR = (
    *("dmstart(Rs32)", "dmlink(Rs32,Rt32)", "dmresume(Rs32)"),
    *("Rd32=dmpoll", "Rd32=dmwait", "Rd32=dmpause"),
    "trap0(#u8)",  # QEMU would take it for a Linux system call
)
# LLVM emits this one, but cannot parse it.
_ENCODED = {"Vd32.h=Vu32.hf:rnd": (0x1E06E0C0, 0x1E06FFDF)}
_OPERAND = re.compile(r"([VRQ])([a-z]{1,2})(32|8|4)|#u8")
_PARSE_BITS = 3 << 14


def table(compiler: str, scratch: Path) -> str:
    """C initialisers of each form's mask, bits and syntax."""
    syntaxes = [*_vector_forms(), *_SCALAR]
    # The bits that differ between the lowest and the highest operands are the operands' own.
    lines = [_instance(syntax, highest) for syntax in syntaxes for highest in (False, True)]
    (scratch / "forms.s").write_text("".join(f"{line}\n" for line in lines))
    target = (f"-mv{ARCHES[-1]}", *hexagon.VECTOR_FLAGS)
    process.run([compiler, *target, "-c", "forms.s", "-o", "forms.o"], cwd=scratch)
    with (scratch / "forms.o").open("rb") as stream:
        text = ELFFile(stream).get_section_by_name(".text")
        assert text
        pairs = struct.iter_unpack("<II", text.data())
    rows = []
    for syntax, (low, high) in zip(syntaxes, pairs, strict=True):
        # A pair's lowest bit says which of its vectors comes first.
        reversible = ("Vdd" in syntax or "Vxx" in syntax) | ("Vuu" in syntax) << 8
        mask = ~(low ^ high | reversible | _PARSE_BITS) & 0xFFFFFFFF
        rows.append(f'{{{mask:#x}, {low & mask:#x}, "{syntax}"}},\n')
    return "".join(rows)


def _vector_forms() -> Iterator[str]:
    header = packaged.zig().parent / "lib/include/hvx_hexagon_protos.h"
    since = 0
    for arch, syntax in _LISTED.findall(header.read_text()):
        since = int(arch or since)
        if syntax and (since > _NEWEST_IN_QEMU or _FLOAT.search(syntax)):
            yield syntax


def _instance(syntax: str, highest: bool) -> str:
    def operand(match: re.Match[str]) -> str:
        if not match[1]:
            return f"#{255 * highest}"
        number = (int(match[3]) - 1) * highest
        is_pair = len(match[2]) == 2
        return f"{match[1]}{number | 1}:{number & ~1}" if is_pair else f"{match[1]}{number}"

    if syntax in _ENCODED:
        return f".word {_ENCODED[syntax][highest]}"
    return _OPERAND.sub(operand, syntax)
