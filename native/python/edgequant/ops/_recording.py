"""Collects operators, and lends memory to their results.

A recorded result lives as long as it would in a direct call: until Python drops the last array that
refers to it. From then on nobody can look at it, so its memory serves a later result, and an
operator whose result only the next one read may be fused with it.
"""

import math
import weakref
from collections import defaultdict
from ctypes import c_char_p
from dataclasses import dataclass
from threading import current_thread
from typing import Any

import numpy as np

from .._arrays import address
from .._library import declare_checked
from ._encoding import OUTPUTS, RECORD_SIZE, Array, Operand, mark_temporary, move_view, view_offset
from ._guard import Guard
from ._result import Progress

_CACHE_LINE = 64
_check = declare_checked("eq_op_check", c_char_p)


@dataclass
class _Block:
    memory: Array
    writer: tuple[int, int] | None = None  # the first operator that writes it, and which output
    freed_at: int = 0  # the number of operators at that time


class _Lease:
    """The base of a result and of all its views."""

    def __init__(self, owner: "Recording", block: _Block, interface: dict[str, object]) -> None:
        self.owner = weakref.ref(owner)
        self.block = block
        self.__array_interface__ = interface


class Recording:
    def __init__(self) -> None:
        self.thread = current_thread()
        self.records = bytearray()
        self.kept: dict[int, object] = {}  # all that the records point to, by id
        self.guard = Guard()
        self.progress = Progress()
        self.needs: set[Progress] = set()  # of other lists, whose unfilled results this one uses
        self.masks: dict[object, Array] = {}  # the caller's, by layout
        self._lent: list[tuple[int, Array]] = []  # each operand in lent memory, and that memory
        self._held: list[Array] = []  # the memory of the results that outlive the block
        self._free: defaultdict[int, list[_Block]] = defaultdict(list)
        self._watchers: list[weakref.ref[_Lease]] = []
        self._closed = False

    def __len__(self) -> int:
        return len(self.records) // RECORD_SIZE

    def append(self, record: bytes, operands: tuple[Operand, ...], rows: Array | None) -> None:
        if self._closed:  # an asyncio task keeps the context that it was started in
            raise RuntimeError("this task was started in a `with record()` block that has ended")
        _check(record)
        # Inputs come first, since an output may be one of them.
        for slot, operand in reversed(list(enumerate(operands))):
            if (block := self._block_of(operand)) is not None:
                self._lent.append((view_offset(len(self), slot), block.memory))
                block.writer = block.writer or (len(self), slot)
                continue
            self.kept[id(operand)] = operand
            if isinstance(operand, np.ndarray) and slot < OUTPUTS:
                self.guard.write(operand, rows)
            elif isinstance(operand, np.ndarray):
                self.guard.read(operand)
        self.records += record

    def note_mask(self, mask: Array) -> None:
        if self._block_of(mask) is None:
            self.masks[address(mask), mask.shape, mask.strides] = mask

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        block = self._take(math.prod(shape) * dtype.itemsize)
        data = address(block.memory), False
        lease = _Lease(
            self, block, {"version": 3, "shape": shape, "typestr": dtype.str, "data": data}
        )
        self._watchers.append(weakref.ref(lease, lambda _: self._give_back(block)))
        return np.asarray(lease)

    def close(self) -> None:
        self._closed = True
        self._held = [lease.block.memory for watcher in self._watchers if (lease := watcher())]
        self._watchers.clear()
        self.guard.restore()

    def relocated(self) -> tuple[bytes, list[tuple[Array, Array]]]:
        """The records in new memory, and for each result that is held, its old and new place."""
        records, places = self.records.copy(), {}
        for view, old in self._lent:
            if id(old) not in places:
                places[id(old)] = self._new_memory(old.size)
            move_view(records, view, address(places[id(old)]) - address(old))
        return bytes(records), [(old, places[id(old)]) for old in self._held if id(old) in places]

    def _block_of(self, operand: Any) -> _Block | None:
        """The memory that this recording lent to an operand."""
        while operand is not None and not isinstance(operand, _Lease):
            operand = getattr(operand, "base", None)
        return operand.block if operand is not None and operand.owner() is self else None

    def _new_memory(self, size: int) -> Array:
        memory = np.zeros(size + _CACHE_LINE, np.uint8)
        self.kept[id(memory)] = memory
        return memory[-address(memory) % _CACHE_LINE :][:size]

    def _take(self, size: int) -> _Block:
        free = self._free[size]
        # The latest is likeliest to be in cache, but an input of the operator before would make
        # the two overlap, and prevent their fusion.
        for index in reversed(range(len(free))):
            if free[index].freed_at < len(self):
                return _Block(free.pop(index).memory)
        return _Block(self._new_memory(size))

    def _give_back(self, block: _Block) -> None:
        block.freed_at = len(self)
        if block.writer and block.freed_at <= block.writer[0] + 2:
            mark_temporary(self.records, view_offset(*block.writer))
        self._free[block.memory.size].append(block)
