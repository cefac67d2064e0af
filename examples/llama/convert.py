"""Convert SmolLM2, by its Hugging Face name or from a folder, to a GGUF file."""

import argparse
import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from writing import write_model

import edgequant

FILES = ["config.json", "model.safetensors", "tokenizer.json"]


def read_tensors(
    folder: Path, config: Mapping[str, Any], format: str
) -> Iterator[tuple[str, NDArray[np.float32], str]]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for source, stored in sorted(load_file(folder / "model.safetensors").items()):
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise ValueError(f"{source} is no part of a Llama model")
        values = stored.astype(np.float32)
        if ".attn_q." in name or ".attn_k." in name:
            # Hugging Face rotates the two halves of a head together, GGUF neighbouring channels.
            pairs = np.arange(len(values)).reshape(-1, 2, half_head).swapaxes(1, 2)
            values = values[pairs.ravel()]
        yield name, values, format


def add_tokenizer(folder: Path, config: Mapping[str, Any], writer: gguf.GGUFWriter) -> None:
    text = (folder / "tokenizer.json").read_text(encoding="utf-8")
    tokenizer = json.loads(text)
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if id in special else kinds.NORMAL for id in range(len(vocabulary))]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_string(gguf.Keys.Tokenizer.HF_JSON, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the GGUF file to write")
    parser.add_argument("--format", type=str.upper, choices=edgequant.FORMATS, default="Q8_0")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    args = parser.parse_args()
    try:
        folder = Path(args.model)
        if not folder.is_dir():
            folder = Path(snapshot_download(args.model, allow_patterns=FILES))
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != "llama" or config.get("rope_scaling"):
            raise ValueError(f"{args.model} is not a Llama model with plain rope")
        tensors = read_tensors(folder, config, args.format)
        write_model(args.out, config, tensors, partial(add_tokenizer, folder, config))
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
