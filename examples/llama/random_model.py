"""Write a small Llama-style model with seeded random weights in all ten quantized formats."""

import argparse
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from writing import write_model

import edgequant

VOCABULARY, WIDTH, HIDDEN, KEY_WIDTH, HEAD_SIZE, LAYERS = 320, 256, 512, 128, 64, 2
CONFIG = {
    "vocab_size": VOCABULARY,
    "num_hidden_layers": LAYERS,
    "max_position_embeddings": 2048,
    "hidden_size": WIDTH,
    "intermediate_size": HIDDEN,
    "num_attention_heads": WIDTH // HEAD_SIZE,
    "num_key_value_heads": KEY_WIDTH // HEAD_SIZE,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000.0,
}
LAYER_MATRICES = {
    "attn_q": (WIDTH, WIDTH),
    "attn_k": (KEY_WIDTH, WIDTH),
    "attn_v": (KEY_WIDTH, WIDTH),
    "attn_output": (WIDTH, WIDTH),
    "ffn_gate": (HIDDEN, WIDTH),
    "ffn_up": (HIDDEN, WIDTH),
    "ffn_down": (WIDTH, HIDDEN),
}


def random_tensors() -> Iterator[tuple[str, NDArray[np.float32], str]]:
    random = np.random.default_rng(0)
    formats = cycle(name for name in edgequant.FORMATS if name.startswith("Q"))
    matrices = {"token_embd": (VOCABULARY, WIDTH), "output": (VOCABULARY, WIDTH)}
    vectors = {"output_norm": WIDTH, "rope_freqs": HEAD_SIZE // 2}
    for layer in range(LAYERS):
        matrices |= {f"blk.{layer}.{name}": shape for name, shape in LAYER_MATRICES.items()}
        vectors |= {f"blk.{layer}.{name}": WIDTH for name in ("attn_norm", "ffn_norm")}
    for name, shape in matrices.items():
        values = random.normal(0, shape[1] ** -0.5, shape)
        yield f"{name}.weight", values.astype(np.float32), next(formats)
    for name, size in vectors.items():
        yield f"{name}.weight", random.uniform(0.5, 1.5, size).astype(np.float32), "F32"


def write_random_model(path: Path) -> None:
    write_model(path, CONFIG, random_tensors(), lambda writer: writer.add_tokenizer_model("none"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the GGUF file to write")
    write_random_model(parser.parse_args().out)
