"""The peer's whole forward pass: llama.cpp, as llama-cpp-python binds it."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .ggml import library_folder


class LlamaCpp:
    """Has the interface of the example's `Llama`, and llama.cpp's default settings."""

    def __init__(
        self, environment: Path, model: Path, context: int, threads: int, flash: bool = True
    ) -> None:
        sys.path.append(str(library_folder(environment).parents[1]))
        self._api = api = importlib.import_module("llama_cpp")
        importlib.import_module("llama_cpp._logger").set_verbose(False)
        api.llama_backend_init()
        loaded = api.llama_model_load_from_file(bytes(model), api.llama_model_default_params())
        if not loaded:
            raise ValueError(f"llama.cpp cannot load {model}")
        params = api.llama_context_default_params()
        params.n_ctx, params.n_threads, params.n_threads_batch = context, threads, threads
        params.flash_attn_type = int(flash)
        self._context = api.llama_init_from_model(loaded, params)
        self._vocabulary = api.llama_vocab_n_tokens(api.llama_model_get_vocab(loaded))
        self.position = 0

    def feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        api = self._api
        if not self.position:
            api.llama_memory_clear(api.llama_get_memory(self._context), False)
        ids = (api.llama_token * len(tokens))(*tokens)
        if status := api.llama_decode(self._context, api.llama_batch_get_one(ids, len(ids))):
            raise RuntimeError(f"llama_decode returned {status}")
        self.position += len(tokens)
        logits = api.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, (self._vocabulary,)).copy()
