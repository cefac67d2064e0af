"""The example's forward pass on its random model. The slow `model` session has the real one."""

import importlib
import json

import building
import numpy as np
import operator_definitions as definitions
import pytest

import edgequant

EXAMPLE = building.SOURCE.parent / "examples" / "llama"
TOKENS = [token * 7 % 320 for token in range(40)]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "random.gguf"
    building.python(EXAMPLE / "random_model.py", path)
    return path


@pytest.fixture
def llama(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module("llama")


def exact_logits(file):
    w = {name[:-7]: tensor.dequantize() for name, tensor in edgequant.load(file).items()}
    x, positions = w["token_embd"][TOKENS], np.arange(len(TOKENS))
    for layer in "blk.0.", "blk.1.":
        h = definitions.rms_norm(x, w[layer + "attn_norm"], 1e-5)
        q, k, v = ((h @ w[f"{layer}attn_{part}"].T).reshape(1, len(x), -1, 64) for part in "qkv")
        q, k = (definitions.rope(part, positions, w["rope_freqs"]) for part in (q, k))
        mixed = definitions.attention(*(a.swapaxes(1, 2) for a in (q, k, v)), positions=positions)
        x = x + mixed.reshape(len(x), -1) @ w[layer + "attn_output"].T
        h = definitions.rms_norm(x, w[layer + "ffn_norm"], 1e-5)
        gated = definitions.glu("silu", h @ w[layer + "ffn_gate"].T, h @ w[layer + "ffn_up"].T)
        x = x + gated @ w[layer + "ffn_down"].T
    return definitions.rms_norm(x[-1], w["output_norm"], 1e-5)[0] @ w["output"].T


@pytest.mark.parametrize("batch", [1, 7, 256])
def test_logits_match_float64_however_the_prompt_is_cut(file, llama, batch, path, monkeypatch):
    monkeypatch.setattr(llama, "BATCH", batch)
    logits, exact = llama.Llama(file).feed(TOKENS), exact_logits(file)
    assert np.linalg.norm(logits - exact) < 0.04 * np.linalg.norm(exact)  # 8-bit activations


def test_the_recorded_pass_is_the_direct_one_on_any_threads(file, llama):
    direct = llama.Llama(file).forward(np.int32(TOKENS), np.arange(len(TOKENS)))
    for threads in 1, 3:
        assert llama.Llama(file, threads=threads).feed(TOKENS).tobytes() == direct.tobytes()


def test_all_ten_formats_run_with_their_adds_fused(file):
    result = json.loads(building.python(EXAMPLE / "greedy.py", file, 1, 2, "--tokens=3").stdout)
    operators, formats, paths = map(set, zip(*result["kernels"], strict=True))
    assert formats - {None} == {name for name in edgequant.FORMATS if name.startswith("Q")}
    assert "add" not in operators
    assert paths == {edgequant.current_path()}
    assert len(result["tokens"]) == 3


def test_a_bad_token_or_a_full_context_changes_nothing(file, llama):
    model = llama.Llama(file, context=4)
    with pytest.raises(IndexError, match="ids holds 320"):
        model.feed([1, 320])
    with pytest.raises(ValueError, match="room for 1 to 4"):
        model.feed(TOKENS)
    assert model.position == 0
    assert not model.cache.any()
