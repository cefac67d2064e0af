"""Writes a Llama-style model as a GGUF file that llama.cpp also reads."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

import edgequant


def write_model(
    path: Path,
    config: Mapping[str, Any],
    tensors: Iterable[tuple[str, NDArray[np.float32], str]],
    add_tokenizer: Callable[[gguf.GGUFWriter], None],
) -> None:
    """`config` has Hugging Face's keys. A tensor is its GGUF name, its values and a format."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer)
    for name, values, format in tensors:
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            weights = edgequant.quantize(values, format)
            kind = gguf.GGMLQuantizationType[weights.format]
            writer.add_tensor(name, weights.blocks(), raw_dtype=kind)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
