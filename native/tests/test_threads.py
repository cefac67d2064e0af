import os
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import building
import numpy as np
import pytest
from samples import normal, tensor

import edgequant

PRELUDE = """
import os, threading, time
import edgequant, numpy as np
from pathlib import Path

def threads():
    return set(os.listdir("/proc/self/task"))

x = np.ones((64, 1024), np.float32)
w = edgequant.quantize(np.arange(512 * 1024).reshape(512, 1024) % 7, "Q4_0", threads=1)
expected = edgequant.matmul(x, w, threads=1)
before = threads()
"""


def output_of(script):
    return building.python("-c", PRELUDE + dedent(script)).stdout.split()


def test_python_threads_share_the_pool():
    w, inputs = tensor("Q5_K", 300, 1024), [normal(9, 1024, seed=seed) for seed in range(200)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda x: edgequant.matmul(x, w, threads=3), inputs))
    assert np.array_equal(results, [edgequant.matmul(x, w, threads=1) for x in inputs])


def test_workers_persist_and_then_sleep():
    script = """
    for _ in range(20):
        edgequant.matmul(x, w, threads=4)
    def states():
        stats = [Path(f"/proc/self/task/{id}/stat").read_text() for id in threads() - before]
        return "".join(stat.rpartition(")")[2].split()[0] for stat in stats)
    for _ in range(1000):
        if "R" in states():
            time.sleep(0.02)
    print(states())
    """
    assert output_of(script) == ["SSS"]


def test_a_child_forked_during_a_job_gets_its_own_workers():
    script = """
    def keep_busy():
        while True:
            edgequant.matmul(x, w, threads=3)
    threading.Thread(target=keep_busy, daemon=True).start()
    for _ in range(10):
        time.sleep(0.002)
        if not (child := os.fork()):
            right = np.array_equal(edgequant.matmul(x, w, threads=3), expected)
            os._exit(len(threads()) if right else 0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert output_of(script) == ["3"] * 10


def test_the_default_follows_the_affinity_mask():
    script = f"""
    os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
    edgequant.matmul(x, w)
    print(edgequant.default_threads(), len(threads() - before))
    """
    assert output_of(script) == ["1", "0"]


@pytest.fixture(scope="module")
def cgroup_reader():
    return building.program("cgroup", "release", building.SOURCE / "src/os/cgroup.c")


@pytest.mark.parametrize(
    ("membership", "files", "cpus"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 0),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/a/b", {"a/b/cpu.max": "800000 100000", "a/cpu.max": "300000 100000"}, 3),
        ("0::/a/b", {"a/b/cpu.max": "10000 100000", "cpu.max": "max 100000"}, 1),
        ("0::/a", {"other/cpu.max": "100000 100000"}, 0),
        ("0::/", {"cpu.max": "nonsense"}, 0),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 0),
        # A container sees the host's name for its group, but only the group itself is mounted.
        (
            "5:cpuset:/x\n4:cpu,cpuacct:/docker/1",
            {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"},
            4,
        ),
    ],
)
def test_cgroup_quotas(cgroup_reader, tmp_path, membership, files, cpus):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert int(building.run(cgroup_reader, tmp_path / "membership", tmp_path).stdout) == cpus
