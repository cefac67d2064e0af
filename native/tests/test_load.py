import os
import pickle
import struct

import building
import gguf
import numpy as np
import pytest
from samples import kind, normal, tensor

import edgequant


def write_model(file, **options):
    writer = gguf.GGUFWriter(file, "llama", **options)
    writer.add_token_list(["a", "é"])
    writer.add_tensor("norm", normal(8))
    writer.add_tensor("experts", normal(2, 3, 8).astype(np.float16))
    writer.add_tensor("exotic", np.zeros((1, 18), np.uint8), raw_dtype=kind("IQ4_NL"))
    for format in edgequant.FORMATS:
        blocks = tensor(format, 2, 256).blocks()
        writer.add_tensor(format, blocks, raw_dtype=kind(format))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return file


@pytest.fixture
def file(tmp_path):
    return write_model(tmp_path / "modèle.gguf")


def test_every_format_loads(file):
    model = edgequant.load(file)
    for format in edgequant.FORMATS:
        assert model[format].format == format
        assert np.array_equal(model[format].dequantize(), tensor(format, 2, 256).dequantize())
    assert model["Q4_K"] is model["Q4_K"]


def test_other_ranks_become_matrices(file):
    model = edgequant.load(str(file))
    assert np.array_equal(model["norm"].dequantize(), normal(1, 8))
    assert np.array_equal(model["experts"].dequantize(), normal(6, 8).astype(np.float16))


def test_names_and_metadata(file):
    model = edgequant.load(file)
    assert list(model) == ["norm", "experts", "exotic", *edgequant.FORMATS]
    assert model.metadata["general.architecture"] == "llama"
    assert model.metadata["tokenizer.ggml.tokens"] == ["a", "é"]
    with pytest.raises(KeyError, match="has no tensor named 'nrom'"):
        model["nrom"]


def test_metadata_of_every_type_is_what_the_gguf_package_reads(tmp_path):
    writer = gguf.GGUFWriter(file := tmp_path / "types.gguf", "llama")
    for bits in 8, 16, 32, 64:
        getattr(writer, f"add_uint{bits}")(f"u{bits}", 2**bits - 2)
        getattr(writer, f"add_int{bits}")(f"i{bits}", -2)
    writer.add_float32("f32", 0.1)
    writer.add_float64("f64", 0.1)
    writer.add_bool("flag", True)
    writer.add_array("numbers", [1.5, 2.5])
    writer.add_array("words", [f"word {n}" for n in range(10000)])
    writer.add_custom_alignment(256)
    writer.add_tensor("w", normal(2, 8))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    model, fields = edgequant.load(file), gguf.GGUFReader(file).fields
    assert dict(model.metadata) == {key: field.contents() for key, field in fields.items()}
    assert np.array_equal(model["w"].dequantize(), normal(2, 8))


def test_an_unsupported_format_fails_only_when_it_is_read(file):
    model = edgequant.load(file)
    assert "exotic" in model
    with pytest.raises(ValueError, match="exotic has the format IQ4_NL"):
        model["exotic"]


def test_a_file_cut_anywhere_is_refused(file):
    end = max(entry.data_offset + entry.n_bytes for entry in gguf.GGUFReader(file).tensors)
    for size in [end - 1, *range(end - 2, 900, -211), *range(900, -1, -7), 0]:
        os.truncate(file, size)
        with pytest.raises(ValueError, match=r"not a valid GGUF file: .*(cut off|empty)"):
            edgequant.load(file)


def test_a_file_cut_after_loading_keeps_what_was_read(file):
    model = edgequant.load(file)
    norm = model["norm"]
    os.truncate(file, 0)
    assert np.array_equal(norm.dequantize(), normal(1, 8))
    with pytest.raises(ValueError, match="cut off after it was opened"):
        model["Q8_0"]
    with pytest.raises(ValueError, match="cut off after it was opened"):
        model.metadata["general.architecture"]


def test_a_file_rewritten_after_loading_is_not_mixed_with_the_old_one(file):
    os.utime(file, (1e9, 1e9))
    model = edgequant.load(file)
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(ValueError, match="changed after it was opened; load it again to read norm"):
        model["norm"]


def test_a_file_replaced_after_loading_stays_readable(file):
    model = edgequant.load(file)
    file.unlink()
    file.write_bytes(b"another")
    assert np.array_equal(model["norm"].dequantize(), normal(1, 8))


def test_a_model_is_pickled_as_its_path(file):
    pickled = pickle.dumps(edgequant.load(file))
    assert len(pickled) < 1000
    assert np.array_equal(pickle.loads(pickled)["norm"].dequantize(), normal(1, 8))


def test_metadata_that_is_not_utf8_is_named(file):
    file.write_bytes(file.read_bytes().replace(b"llama", b"ll\xffma"))
    metadata = edgequant.load(file).metadata
    assert "general.architecture" in metadata
    with pytest.raises(ValueError, match="architecture holds text that is not UTF-8"):
        metadata["general.architecture"]


def test_an_offset_that_wraps_round_is_refused(tmp_path):
    file = tmp_path / "wrapped.gguf"
    header = b"GGUF" + struct.pack("<IQQQcIQIQ", 3, 1, 0, 1, b"w", 1, 8, 0, 2**64 - 32)
    file.write_bytes(header.ljust(128, b"\0"))
    with pytest.raises(ValueError, match="not a valid GGUF file"):
        edgequant.load(file)


@pytest.mark.filterwarnings("error")
def test_a_damaged_header_gives_a_value_error_or_a_model(file):
    original, refused = file.read_bytes(), 0
    for at in range(400):
        file.write_bytes(original[:at] + b"\xff" + original[at + 1 :])
        try:
            model = edgequant.load(file)
            for name in ("norm", "experts", "Q2_K"):
                model[name].dequantize()
        except ValueError:
            refused += 1
    assert refused > 300


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (struct.pack("<IQ", 0, 2**40), "the limit is"),
        (struct.pack("<IQ", 9, 1) * 5000, "recursion"),
    ],
    ids=["long", "deep"],
)
def test_an_absurd_list_is_refused(tmp_path, value, message):
    file = tmp_path / "list.gguf"
    file.write_bytes(b"GGUF" + struct.pack("<IQQQcI", 3, 0, 1, 1, b"k", 9) + value)
    with pytest.raises(ValueError, match=message):
        edgequant.load(file)


def test_other_files_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        edgequant.load(tmp_path / "missing.gguf")
    with pytest.raises(ValueError, match="not a valid GGUF file: GGUF magic"):
        edgequant.load(__file__)
    with pytest.raises(ValueError, match="big-endian"):
        edgequant.load(write_model(tmp_path / "big.gguf", endianess=gguf.GGUFEndian.BIG))


def test_a_missing_extra_is_named():
    script = "import sys, edgequant; sys.modules['gguf'] = None; edgequant.load('m.gguf')"
    assert "pip install gguf" in building.python("-c", script, code=1).stderr
