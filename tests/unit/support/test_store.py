import subprocess
import sys

import pytest

from crossdock.support.cache import store

PROVIDER = """
import os, sys, time
from crossdock.support.cache import store

def fill(folder):
    (folder / "first").write_text(str(os.getpid()))
    print("filling", flush=True)
    time.sleep(float(sys.argv[1]))
    (folder / "second").write_text(str(os.getpid()))

tool = store.provide("tool", "a tool", fill)
print(*((tool / name).read_text() for name in ("first", "second")))
"""


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path / "cache"))


def provider(seconds):
    command = [sys.executable, "-c", PROVIDER, str(seconds)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_a_killed_download_leaves_nothing_that_a_later_run_trusts():
    with provider(600) as killed:
        assert killed.stdout.readline() == "filling\n"
        killed.kill()
    later = provider(0)
    assert later.communicate()[0] == f"filling\n{later.pid} {later.pid}\n"
    assert [path.name for path in store.tools().iterdir() if path.is_dir()] == ["tool"]


def test_two_runs_at_once_fill_it_once():
    with provider(2) as first:
        assert first.stdout.readline() == "filling\n"
        assert provider(0).communicate()[0] == f"{first.pid} {first.pid}\n"
