"""In-tree back ends get what pip would give them."""

import json
import sys
from pathlib import Path

import pytest

from crossdock.python import guest
from crossdock.support import files, process

BACKENDS = {
    "a late import": "def build_wheel(*_): import helper; return helper.NAME",
    "no defaults": "def build_wheel(folder, settings, metadata): return 'demo'",
    "its own metadata": "from importlib.metadata import version\n"
    "def build_wheel(*_): return version('own')",
}


@pytest.mark.parametrize("code", BACKENDS.values(), ids=BACKENDS)
def test_a_back_end_that_works_under_pip_works(tmp_path, code):
    request = {"kind": "wheel", "settings": {}, "installed": [], "output": "."}
    texts = {
        "request.json": json.dumps(request | {"build-backend": "own", "backend-path": ["tools"]}),
        "tools/own.py": code,
        "tools/helper.py": "NAME = 'demo'",
        "tools/own.egg-info/PKG-INFO": "Name: own\nVersion: demo",
    }
    for name, text in texts.items():
        files.write_atomically(tmp_path / name, text)
    script = Path(guest.__file__).with_name("build_hooks.py")
    process.run([sys.executable, script, tmp_path], cwd=tmp_path)
    assert json.loads((tmp_path / "made.json").read_bytes()) == "demo"
