"""The forward pass of a Llama-style GGUF model, on edgequant's operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import edgequant
from edgequant import ops

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]

BATCH = 256  # the most tokens in one pass


@dataclass(frozen=True)
class Pass:
    """A recorded forward pass, with the arrays that it reads and the one that it fills."""

    operators: ops.OperatorList
    tokens: Integers
    positions: Integers
    logits: Floats


class Llama:
    def __init__(self, path: Path, context: int = 2048, threads: int | None = None) -> None:
        self.weights = edgequant.load(path)
        settings = self.weights.metadata
        if (architecture := settings.get("general.architecture")) != "llama":
            raise ValueError(f"{path} has the architecture {architecture}, not llama")
        for key in "llama.rope.scaling.factor", "llama.rope.scale_linear", "llama.expert_count":
            if settings.get(key, 0) not in (0, 1):
                raise ValueError(f"{path} sets {key}, which this example leaves out")
        for key in "attention.head_count", "attention.layer_norm_rms_epsilon", "block_count":
            if f"llama.{key}" not in settings:
                raise ValueError(f"{path} lacks the setting llama.{key}")
        self.heads = settings["llama.attention.head_count"]
        self.eps = settings["llama.attention.layer_norm_rms_epsilon"]
        self.rope_base = settings.get("llama.rope.freq_base", 10000.0)
        self.rope_dims = settings.get("llama.rope.dimension_count")
        self.head_size = self.weights["blk.0.attn_q.weight"].shape[0] // self.heads
        key_heads = self.weights["blk.0.attn_k.weight"].shape[0] // self.head_size
        layers = settings["llama.block_count"]
        self.cache = np.zeros((layers, 2, key_heads, context, self.head_size), np.float16)
        self.context, self.threads = context, threads
        self.position = 0  # set it to 0 to start afresh
        self.recorded = lru_cache(maxsize=4)(self._record)

    def feed(self, tokens: Sequence[int]) -> Floats:
        """Append tokens to the text so far, and return the logits of the next one."""
        if not 0 < len(tokens) <= (room := self.context - self.position):
            raise ValueError(f"got {len(tokens)} tokens; the context has room for 1 to {room}")
        for start in range(0, len(tokens), BATCH):
            batch = tokens[start : start + BATCH]
            step = self.recorded(len(batch))
            step.tokens[:] = batch
            step.positions[:] = range(self.position, self.position + len(batch))
            step.operators.run(threads=self.threads)
            self.position += len(batch)
        return step.logits.copy()

    def _record(self, count: int) -> Pass:
        tokens, positions = np.zeros((2, count), np.int32)
        with ops.record() as operators:
            logits = self.forward(tokens, positions)
        return Pass(operators, tokens, positions, logits)

    def forward(self, tokens: Integers, positions: Integers) -> Floats:
        """The last token's logits. Works both directly and while recording."""
        x = ops.get_rows(self.weights["token_embd.weight"], tokens)
        for layer in range(len(self.cache)):
            x = self._feed_forward(layer, self._attend(layer, x, positions))
        head = "output" if "output.weight" in self.weights else "token_embd"
        return self._linear(head, self._norm("output_norm", x[-1]))

    def _attend(self, layer: int, x: Floats, positions: Integers) -> Floats:
        h = self._norm(f"blk.{layer}.attn_norm", x)
        q, k, v = (
            self._linear(f"blk.{layer}.attn_{part}", h).reshape(len(x), -1, self.head_size)
            for part in "qkv"
        )
        factors = self._vector("rope_freqs.weight")
        for part in q, k:
            ops.rope(
                part, positions, factors=factors, dims=self.rope_dims, base=self.rope_base, out=part
            )
        keys, values = self.cache[layer]
        ops.set_rows(keys, positions, k.swapaxes(0, 1))
        ops.set_rows(values, positions, v.swapaxes(0, 1))
        mixed = ops.attention(q.swapaxes(0, 1), keys, values, positions=positions)
        return ops.add(x, self._linear(f"blk.{layer}.attn_output", mixed.reshape(len(x), -1)))

    def _feed_forward(self, layer: int, x: Floats) -> Floats:
        h = self._norm(f"blk.{layer}.ffn_norm", x)
        gate, up = (self._linear(f"blk.{layer}.ffn_{part}", h) for part in ("gate", "up"))
        ops.glu("silu", gate, up, out=gate)
        return ops.add(x, self._linear(f"blk.{layer}.ffn_down", gate))

    def _linear(self, name: str, x: Floats) -> Floats:
        return ops.matmul(x, self.weights[f"{name}.weight"], add=self._vector(f"{name}.bias"))

    def _norm(self, name: str, x: Floats) -> Floats:
        return ops.rms_norm(x, self._vector(f"{name}.weight"), eps=self.eps)

    def _vector(self, name: str) -> Floats | None:
        return self.weights[name].dequantize()[0] if name in self.weights else None
