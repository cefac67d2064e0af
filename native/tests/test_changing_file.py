"""A model file that changes while it is open gives its old contents or an error."""

import os
import pickle
import struct

import building
import gguf
import numpy as np
import pytest

import edgequant

# Changes the file at each call and return within `load` and the reads after it, in turn.
CHANGE_AT_EVERY_STEP = """
import itertools, os, pathlib, sys, edgequant, edgequant._load, gguf
file, other = map(pathlib.Path, sys.argv[1:3])
old, new = file.read_bytes(), other.read_bytes()
change = {
    "cut": lambda: os.truncate(file, 0),
    "rewritten": lambda: file.write_bytes(new),
    "replaced": lambda: (other.write_bytes(new), other.replace(file)),
}[sys.argv[3]]
outcomes = set()
for step in itertools.count(0, 5):
    file.write_bytes(old)
    events = itertools.count()
    sys.setprofile(lambda *_: next(events) == step and change())
    try:
        model = edgequant.load(file)
        values = {model.metadata["value"], *model["w"].dequantize().flat}
        outcomes.add("whole" if len(values) == 1 else "mixed")
    except ValueError:
        outcomes.add("refused")
    sys.setprofile(None)
    if next(events) <= step:
        break
print(*sorted(outcomes))
"""


def write_model(file, value):
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_uint32("value", value)
    writer.add_tensor("w", np.full((2, 32), value, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return file


@pytest.fixture
def file(tmp_path):
    return write_model(tmp_path / "model.gguf", 1)


@pytest.fixture
def other(tmp_path):
    return write_model(tmp_path / "other.gguf", 2)


@pytest.mark.parametrize(
    ("change", "outcomes"),
    [("cut", "refused whole"), ("rewritten", "refused whole"), ("replaced", "whole")],
)
def test_a_change_at_any_moment_neither_kills_nor_mixes(file, other, change, outcomes):
    assert (
        building.python("-c", CHANGE_AT_EVERY_STEP, file, other, change).stdout.strip() == outcomes
    )


def test_a_rewrite_that_restores_the_time_is_noticed(file, other):
    model, before = edgequant.load(file), file.stat()
    file.write_bytes(other.read_bytes())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ValueError, match="changed after it was opened"):
        model["w"]


@pytest.mark.parametrize(
    "change",
    [
        lambda file: file.chmod(0o400),
        lambda file: file.rename(file.with_name("renamed")),
        lambda file: file.with_name("link").hardlink_to(file),
    ],
)
def test_a_change_that_leaves_the_contents_is_no_error(file, change):
    model = edgequant.load(file)
    change(file)
    assert model.metadata["value"] == 1
    assert (model["w"].dequantize() == 1).all()


def test_a_pickle_never_stands_for_another_model(file, other):
    os.utime(file, (1e9, 1e9))
    model = edgequant.load(file)
    pickled = pickle.dumps(model)
    other.replace(file)
    with pytest.raises(ValueError, match="changed after it was pickled"):
        pickle.loads(pickled)
    with pytest.raises(ValueError, match="moved or replaced"):
        pickle.dumps(model)


def test_reading_works_where_there_is_no_preadv(file, monkeypatch):
    monkeypatch.delattr(os, "preadv")
    assert (edgequant.load(file)["w"].dequantize() == 1).all()


@pytest.mark.parametrize("offset", [0, 34])
def test_a_tensor_at_a_damaged_offset_is_refused(file, offset):
    entries = [struct.pack("<QcIQIQ", 1, *e) for e in [(b"a", 1, 8, 0, 0), (b"b", 1, 8, 0, offset)]]
    file.write_bytes((b"GGUF" + struct.pack("<IQQ", 3, 2, 0) + b"".join(entries)).ljust(256, b"\0"))
    with pytest.raises(ValueError, match="b is not aligned, or overlaps"):
        edgequant.load(file)
