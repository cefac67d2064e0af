"""A cached result is never stale: each input is changed in turn."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest
from tests.support.projects import REPOSITORY, Project, contents, shell

from crossdock.support.cache import cleaning, store


def redone(output):
    """The stages that were not taken from the cache."""
    return {stage for stage in ("build", "smoke test") if f"{stage}: unchanged" not in output}


@pytest.fixture(scope="module")
def cached(tmp_path_factory):
    """A released project with a cache of its own, whose tools can be changed."""
    folder = tmp_path_factory.mktemp("cached")
    project = Project.create(folder / "summer")
    smoke = "smoke: {cpus: x86-64, wheel: 'sh {project}/check.sh'}"
    project.set_rows(f"{{id: x64, platform: linux-x64, sdks: SDK, pass-env: LEVEL, {smoke}}}")
    project.write("faults.cmake", 'file(READ "$ENV{SDK}/header.h" text)')
    project.write("check.sh", "python -m summer\n")
    project.commit()
    (folder / "sdk").mkdir()
    (folder / "sdk/header.h").touch()
    shutil.copytree(REPOSITORY / "src", folder / "src")
    env = {"SDK": str(folder / "sdk"), "LEVEL": "1", "PYTHONPATH": str(folder / "src")}
    project.crossdock("release", env=env)
    # Links to the shared tools' files, in folders of our own.
    env["CROSSDOCK_CACHE"] = str(folder / "cache")
    records = "".join(path.read_text() for path in store.root().glob("results/*/record.json"))
    for tool in store.tools().glob("*/"):
        if f'"{tool.name}"' in records:
            (folder / "cache/tools").mkdir(parents=True, exist_ok=True)
            shell("cp", "-a", "--reflink=auto", tool, folder / "cache/tools")
    assert redone(project.crossdock("release", env=env)) == {"build", "smoke test"}
    return project, env, folder


def append(path, text):
    with Path(path).open("a") as stream:
        stream.write(text)


def refetch(folder, pattern):
    for tool in (folder / "cache/tools").glob(pattern):
        (tool / ".stamp").chmod(0o644)
        append(tool / ".stamp", "again")


BOTH = {"build", "smoke test"}
CHANGES = {
    "nothing": (lambda project, env, folder: None, set()),
    "an unrelated variable": (lambda project, env, folder: env.update(OTHER="1"), set()),
    "a passed variable": (lambda project, env, folder: env.update(LEVEL="2"), {"build"}),
    "the compiler's runtime": (
        lambda p, e, folder: refetch(folder, "glibc-linux-x64*/"),
        {"build"},
    ),
    "the build requirements": (lambda p, e, folder: refetch(folder, "python-env-*/"), {"build"}),
    "the emulator": (lambda p, e, folder: refetch(folder, "debian-*/"), BOTH),
    "an SDK's file": (lambda p, e, folder: append(folder / "sdk/header.h", "1"), {"build"}),
    "crossdock": (lambda p, e, folder: append(folder / "src/crossdock/plan.py", "\n"), BOTH),
    "the version": (lambda project, env, folder: project.commit(), BOTH),
    "a source": (lambda project, e, f: project.replace("main.c", "return 0", "return !!0"), BOTH),
    "the tests": (lambda project, env, folder: append(project.root / "check.sh", "true\n"), BOTH),
    "the row": (lambda p, e, f: p.replace("matrix.yaml", "id: x64", "id: x64, glibc: 2.17"), BOTH),
    "a cached file": (
        lambda p, e, folder: [append(f, "x") for f in folder.glob("cache/results/*/files/*.*[lz]")],
        {"build"},
    ),
}


@pytest.mark.parametrize("changed", CHANGES)
def test_only_what_depends_on_a_changed_input_is_done_again(cached, changed):
    project, env, _ = cached
    change, stages = CHANGES[changed]
    change(*cached)
    assert redone(project.crossdock("release", env=env)) == stages


def test_a_commit_that_leaves_the_c_alone_recompiles_nothing(cached):
    project, env, folder = cached
    project.crossdock("build", "--no-cache", env=env)
    objects = set(folder.glob("cache/work/*/objects/*/?/?/*R"))
    assert len(objects) >= 2
    project.write("README", "Words")
    project.commit()
    project.crossdock("build", env=env)
    assert set(folder.glob("cache/work/*/objects/*/?/?/*R")) == objects


def test_a_version_that_cmake_caches_is_not_kept_from_the_last_commit(project):
    project.set_rows("{id: x64, platform: linux-x64, artifacts: archive}")
    project.write(
        "faults.cmake",
        'file(STRINGS VERSION text)\nset(OWN_VERSION ${text} CACHE STRING "")\n'
        "file(WRITE ${CMAKE_BINARY_DIR}/stated ${OWN_VERSION})\n"
        "install(FILES ${CMAKE_BINARY_DIR}/stated DESTINATION . COMPONENT archive)\n",
    )
    for count in (2, 3):
        project.commit()
        project.crossdock("build")
        archive = project.root / f"dist/b{count}/summer-b{count}-bin-x64.tar.gz"
        assert shell("tar", "xOf", archive, f"summer-b{count}/stated") == f"0.3.{count}"


def test_clean_keeps_the_tools_and_the_release(cached):
    project, env, folder = cached
    before = contents(project.root / "dist")
    assert re.search(r"finished rows +0 bytes", project.crossdock("cache", "--clean", env=env))
    assert not list(folder.glob("cache/work/*/"))
    assert list(folder.glob("cache/tools/*/"))
    assert contents(project.root / "dist") == before


def test_the_limit_takes_the_oldest_entries_but_none_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path))
    monkeypatch.setenv("CROSSDOCK_CACHE_LIMIT", "3.5 MB")
    hours = {
        "work/the-users-own": 999,
        "work/locked": 99,
        "tools/old": 50,
        "tools/used": 9,
        "results/old": 5,
        "results/new": 1,
    }
    for name, age in hours.items():
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "data").write_bytes(os.urandom(1_000_000))
        if name != "work/the-users-own":
            (tmp_path / f"{name}.lock").touch()
        os.utime(tmp_path / name, (time.time() - age * 3600,) * 2)
    with store.locked(tmp_path / "work/locked", "nothing"):
        cleaning.keep_within_limit()
    left = {name for name in hours if (tmp_path / name).exists()}
    assert left == {"work/the-users-own", "work/locked", "tools/used", "results/new"}


def test_a_full_cache_keeps_the_logs_of_the_run_that_filled_it(cached):
    project, env, folder = cached
    project.crossdock("build", env=env | {"CROSSDOCK_CACHE_LIMIT": "1kB"})
    assert not list(folder.glob("cache/results/*/"))
    assert list(folder.glob("cache/work/*/logs/x64.log"))
