"""Hexagon code as functions of packets, with the paths that control can take between them."""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.fetch import llvm

_OPTIONS = (
    *("-d", "--no-show-raw-insn", "--mcpu=hexagonv81"),
    "--mattr=+hvxv81,+hvx-length128b,+hvx-qfloat,+hvx-ieee-fp",
)
_LABEL = re.compile(r"([0-9a-f]+) <(.+)>:")
_INSTRUCTION = re.compile(r" *([0-9a-f]+):\s+(\{)?([^}]*)(?:\}(.*))?")
_LOOP_START = re.compile(r"loop([01])\((0x[0-9a-f]+)")
_TARGET = re.compile(r"\b(jump|call)(?::n?t)? (0x[0-9a-f]+)")
_NO_WAY_ON = re.compile(r"(?!if)(.*\bjump(r| )|.*dealloc_return)")

Graph = Mapping[int, Set[int]]


@dataclass
class Packet:
    address: int
    instructions: list[str] = field(default_factory=list)
    ends_loops: str = ""  # the numbers of the hardware loops

    def targets(self, *kinds: str) -> Iterator[int]:
        for instruction in self.instructions:
            for kind, address in _TARGET.findall(instruction):
                if kind in kinds:
                    yield int(address, 16)

    @property
    def falls_through(self) -> bool:
        return not any(map(_NO_WAY_ON.match, self.instructions))


@dataclass
class Function:
    name: str
    address: int
    packets: list[Packet] = field(default_factory=list)

    def successors(self) -> dict[int, set[int]]:
        graph: dict[int, set[int]] = {packet.address: set() for packet in self.packets}
        starts = [
            (number, int(address, 16))
            for packet in self.packets
            for number, address in _LOOP_START.findall(";".join(packet.instructions))
        ]
        for packet, following in zip(self.packets, [*self.packets[1:], None], strict=True):
            onward = {*packet.targets("jump")}
            if following and packet.falls_through:
                onward.add(following.address)
            for number in packet.ends_loops:
                own = [start for n, start in starts if n == number]
                earlier = [start for start in own if start <= packet.address]
                onward.update([max(earlier)] if earlier else own)
            graph[packet.address] = onward & graph.keys()
        # What nothing leads to is a switch's case, which a jump through a register reaches.
        cases = graph.keys() - {self.address}.union(*graph.values())
        for packet in self.packets:
            if any(re.search(r"jumpr r(?!31)", text) for text in packet.instructions):
                graph[packet.address] |= cases
        return graph


def functions_in(path: Path) -> list[Function]:
    listing = llvm.objdump(*_OPTIONS, path.absolute())
    functions: list[Function] = []
    for line in listing.splitlines():
        if label := _LABEL.fullmatch(line):
            functions.append(Function(label[2], int(label[1], 16)))
        elif functions and (parts := _INSTRUCTION.fullmatch(line)):
            packets = functions[-1].packets
            if parts[2] or not packets:
                packets.append(Packet(int(parts[1], 16)))
            packets[-1].instructions += _split(parts[3].strip())
            packets[-1].ends_loops = "".join(re.findall(r"endloop(\d+)", parts[4] or ""))
    return [function for function in functions if function.packets]


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(";") if part.strip()]


def in_cycles(graph: Graph) -> set[int]:
    """Every loop has a backward edge, and holds what lies between that edge's two ends."""
    backwards: dict[int, set[int]] = {node: set() for node in graph}
    for node, onward in graph.items():
        for target in onward:
            backwards[target].add(node)
    found: set[int] = set()
    for node, sources in backwards.items():
        if node not in found and any(source >= node for source in sources):
            found |= _reached(graph, node) & _reached(backwards, node)
    return found


def _reached(graph: Graph, start: int) -> set[int]:
    reached: set[int] = set()
    waiting = [start]
    while waiting:
        new = graph[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached
