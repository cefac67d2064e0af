"""What slows Hexagon code down: registers spilled to the stack, and calls to software helpers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.formats.binary import parse_elf, read
from crossdock.hardware import hexagon
from crossdock.support.errors import InputError
from crossdock.toolchains.hexagon import listing
from crossdock.toolchains.hexagon.listing import Function, Graph, Packet

_ACCESS = re.compile(r"\b(v?)mem\w*\(r(\d+)")
_WRITE = re.compile(r"(if \(.*?\) )?r(\d+)(?::(\d+))? = (.*)")
_ADDRESS_ARITHMETIC = re.compile(r"r\d+$|(add|addasl|and|or|setbit)\(")
_PROMOTION = re.compile(r"__(extend|trunc)\w+")
_DIVISION = re.compile(r"__(hexagon_(fast_)?)?u?(div|mod)\w+")
_STACK_POINTERS = frozenset({29, 30})
_LOST_IN_A_CALL = frozenset({*range(16), 28})


@dataclass(frozen=True)
class FunctionReport:
    name: str
    packets: int
    vector_spills: int
    vector_spills_in_loops: int
    scalar_spills: int
    scalar_spills_in_loops: int
    promotions: tuple[str, ...]  # the helper of each call
    divisions: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    functions: tuple[FunctionReport, ...]
    stripped: bool

    def strict_findings(self) -> Iterator[str]:
        if self.stripped:
            yield "is stripped, so its calls cannot be checked; keep its symbol table"
        for function in self.functions:
            if count := function.vector_spills_in_loops:
                yield f"spills vectors in a loop of {function.name}, at {count} places"
            if helpers := ", ".join(sorted(set(function.promotions))):
                yield f"promotes floats in {function.name}, by calling {helpers}"


def inspect(path: Path) -> Report:
    if not (binary := read(path)) or binary.machine != hexagon.MACHINE:
        found = f"{binary.format} {binary.machine}".strip() if binary else "not a binary"
        raise InputError(f"{path} is {found}; only Hexagon code can be inspected")
    parsed = parse_elf(path)
    if parsed.header.file_type.name == "REL":
        raise InputError(f"{path} is not linked yet, so its calls lead nowhere; give the library")
    if not parsed.has_section(".text") and not parsed.has_section(".dynsym"):
        raise InputError(f"{path} is cut short, or lacks the sections that locate its code")
    functions = listing.functions_in(path)
    names = {function.address: function.name.removesuffix("@plt") for function in functions}
    # A helper has several names, and the listing shows only one.
    for symbol in parsed.symtab_symbols:
        if any(kind.fullmatch(str(symbol.name)) for kind in (_PROMOTION, _DIVISION)):
            names[symbol.value] = str(symbol.name)
    own = (function for function in functions if not function.name.endswith(("@plt", ".plt")))
    return Report(tuple(_report(f, names) for f in own), not parsed.has_section(".symtab"))


def _report(function: Function, names: Mapping[int, str]) -> FunctionReport:
    graph = function.successors()
    looping, on_stack = listing.in_cycles(graph), _stack_registers(function, graph)
    spills = Counter(
        (bool(vector), packet.address in looping)
        for packet in function.packets
        for vector, base in _ACCESS.findall(";".join(packet.instructions))
        if int(base) in on_stack.get(packet.address, _STACK_POINTERS)
    )
    targets = (target for packet in function.packets for target in packet.targets("call", "jump"))
    called = [names[target] for target in targets if target in names and target not in graph]
    return FunctionReport(
        function.name,
        packets=len(function.packets),
        vector_spills=spills[True, True] + spills[True, False],
        vector_spills_in_loops=spills[True, True],
        scalar_spills=spills[False, True] + spills[False, False],
        scalar_spills_in_loops=spills[False, True],
        promotions=tuple(filter(_PROMOTION.fullmatch, called)),
        divisions=tuple(filter(_DIVISION.fullmatch, called)),
    )


def _stack_registers(function: Function, graph: Graph) -> dict[int, frozenset[int]]:
    """For each packet, the registers that point into the stack on some path to it."""
    packets = {packet.address: packet for packet in function.packets}
    waiting = [function.packets[0].address]
    before = {waiting[0]: _STACK_POINTERS}
    while waiting:
        address = waiting.pop()
        after = _after(packets[address], before[address])
        for onward in graph[address]:
            if not after <= before.get(onward, frozenset()):
                before[onward] = before.get(onward, frozenset()) | after
                waiting.append(onward)
    return before


def _after(packet: Packet, before: frozenset[int]) -> frozenset[int]:
    after = set(before)
    for condition, high, low, value in (
        write.groups() for text in packet.instructions if (write := _WRITE.fullmatch(text))
    ):
        sources = {int(number) for number in re.findall(r"\br(\d+)\b", value)}
        if not low and _ADDRESS_ARITHMETIC.match(value) and sources & before:
            after.add(int(high))
        elif not condition:
            after -= {int(high), int(low or high)}
    if any(text.startswith("call") for text in packet.instructions):
        after -= _LOST_IN_A_CALL
    return _STACK_POINTERS | after
