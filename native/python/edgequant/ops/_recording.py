"""Collects operators, and lends memory to their results.

A recorded result lives as long as it would in a direct call: until Python drops the last array that
refers to it. From then on nobody can look at it, so its memory serves a later result, and an
operator whose result only the next one read may be fused with it.
"""

import math
import weakref
from collections import defaultdict
from contextvars import ContextVar
from ctypes import c_char_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import address
from .._library import declare_checked
from ._encoding import RECORD_SIZE, Array, Operand, mark_temporary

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
        self.records = bytearray()
        self.kept: dict[int, object] = {}  # all that the records point to, by id
        self._free: defaultdict[int, list[_Block]] = defaultdict(list)
        self._watchers: list[weakref.ref[_Lease]] = []
        self._closed = False

    def __len__(self) -> int:
        return len(self.records) // RECORD_SIZE

    def append(self, record: bytes, operands: tuple[Operand, ...]) -> None:
        if self._closed:  # an asyncio task keeps the context that it was started in
            raise RuntimeError("this task was started in a `with record()` block that has ended")
        _check(record)
        for slot, operand in enumerate(operands):
            lease: Any = operand
            while lease is not None and not isinstance(lease, _Lease):
                lease = getattr(lease, "base", None)
            if lease is None or lease.owner() is not self:
                self.kept[id(operand)] = operand
            elif lease.block.writer is None:
                lease.block.writer = len(self), slot
        self.records += record

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        block = self._take(math.prod(shape) * dtype.itemsize + _CACHE_LINE)
        start = address(block.memory)
        data = start + -start % _CACHE_LINE, False
        lease = _Lease(
            self, block, {"version": 3, "shape": shape, "typestr": dtype.str, "data": data}
        )
        self._watchers.append(weakref.ref(lease, lambda _: self._give_back(block)))
        return np.asarray(lease)

    def close(self) -> None:
        self._closed = True
        self._watchers.clear()

    def _take(self, size: int) -> _Block:
        free = self._free[size]
        # The latest is likeliest to be in cache, but an input of the operator before would make
        # the two overlap, and prevent their fusion.
        for index in reversed(range(len(free))):
            if free[index].freed_at < len(self):
                return _Block(free.pop(index).memory)
        memory = np.zeros(size, np.uint8)
        self.kept[id(memory)] = memory
        return _Block(memory)

    def _give_back(self, block: _Block) -> None:
        block.freed_at = len(self)
        if block.writer and block.freed_at <= block.writer[0] + 2:
            mark_temporary(self.records, *block.writer)
        self._free[block.memory.size].append(block)


current: ContextVar[Recording | None] = ContextVar("recording", default=None)
