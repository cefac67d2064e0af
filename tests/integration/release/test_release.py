"""The fixture project through the whole pipeline, with real compilers and QEMU."""

import json
import os
import signal
import socket
import sys
import tarfile
from pathlib import Path

import pytest
from tests.support import many_wheels
from tests.support.projects import REPOSITORY, Project, contents, shell

from crossdock.fetch import packaged

X64_WHEEL = "summer-0.3.1-py3-none-manylinux_2_17_x86_64.whl"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("a folder, é") / "summer")
    project.crossdock("release")
    return project


@pytest.fixture
def small(project):
    """Released, with two quick rows."""
    project.set_rows(
        "{id: x64, platform: linux-x64, artifacts: archive}",
        "{id: sdist, platform: any, artifacts: sdist}",
    )
    project.git("commit", "--all", "--amend", "--no-edit")
    project.crossdock("release")
    return project


def test_the_release_holds_what_was_planned(released):
    planned = json.loads(released.crossdock("plan", "--json"))
    names = {name for row in planned["rows"] for name in row["files"]}
    folder = released.root / "dist/b1"
    assert len(names) == 7
    assert {X64_WHEEL, "summer-b1-bin-riscv64.tar.gz", "summer-0.3.1.tar.gz"} <= names
    names |= {"summer-b1.cdx.json", *planned["installers"]}
    assert set(contents(folder)) == names | {"SHA256SUMS", "NOTES.md", "manifest.json"}
    assert shell("sha256sum", "--check", "SHA256SUMS", cwd=folder).count(": OK") == 11
    assert released.git("status", "--porcelain") == ""
    assert (released.root / "VERSION").read_text() == "0.3.0\n"


def test_every_binary_ran_on_an_old_and_a_new_cpu(released):
    targets = released.manifest()["targets"]
    verified = {name: target.get("verified") for name, target in targets.items()}
    assert verified == {
        "x64": "native",
        "arm64": "emulated",
        "riscv64": "emulated",
        "later": None,
        "sdist": None,
    }
    ran = {(check["file"], check["cpu"]) for check in targets["riscv64"]["checks"]}
    files = [file["name"] for file in targets["riscv64"]["files"]]
    assert ran == {(file, cpu) for file in files for cpu in ("rv64gc", "rvv-256")}


def test_run_starts_a_foreign_program_and_a_foreign_python(released, tmp_path):
    shell("tar", "xf", released.root / "dist/b1/summer-b1-bin-riscv64.tar.gz", cwd=tmp_path)
    program = tmp_path / "summer-b1/bin/summer"
    assert (tmp_path / "summer-b1/lib/libsum.so").is_symlink()
    assert released.crossdock("run", "--cpu", "rv64gc", "--", program) == "sum: 5050\n"
    assert "is RISCV" in released.crossdock("run", "--cpu", "haswell", program, expect=2)
    code = "import platform, summer.__main__; print(platform.machine()); exit(7)"
    wheel = released.root / "dist/b1" / X64_WHEEL.replace("x86_64", "aarch64")
    python = ("run", "--cpu", "cortex-a53", "--install", wheel, "--", "python", "-Pc", code)
    assert released.crossdock(*python, expect=7) == "sum: 5050\naarch64\n"


@pytest.mark.slow
def test_a_warm_cache_works_offline_and_gives_the_same_bytes(released, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        offline = {"no_proxy": "", "NO_PROXY": ""} | {
            case(f"{scheme}_proxy"): proxy
            for scheme in ("http", "https", "all")
            for case in (str.lower, str.upper)
        }
        released.crossdock("release", "--no-cache", "--out", tmp_path / "again", env=offline)
        cold = offline | {"CROSSDOCK_CACHE": str(tmp_path / "cold"), "UV_HTTP_RETRIES": "0"}
        failure = released.crossdock("build", "--only", "sdist", env=cold, expect=1)
    assert "installing scikit-build-core" in failure
    assert contents(tmp_path / "again/b1") == contents(released.root / "dist/b1")


def test_only_and_build_keep_the_rest_of_a_release(small):
    before = contents(small.root / "dist/b1")
    small.crossdock("release", "--only", "sdist")
    small.crossdock("build", "--only", "x64")
    assert contents(small.root / "dist/b1") == before


def test_a_failed_or_lesser_run_leaves_the_earlier_release_whole(small):
    before = contents(small.root / "dist/b1")
    small.replace("sum.c", "OFFSET 0", "OFFSET 1")
    small.git("commit", "--all", "--amend", "--no-edit")
    assert "dist/b1.partial" in small.crossdock("build", "--only", "sdist")
    assert "sum: 5051" in small.crossdock("release", expect=1)
    assert contents(small.root / "dist/b1") == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_builds_and_leaves_the_release_whole(small, tmp_path, stop):
    before = contents(small.root / "dist")
    os.mkfifo(tmp_path / "pid")
    hang = f'execute_process(COMMAND sh -c "echo $$ > {tmp_path}/pid; exec sleep 600")\n'
    small.write("faults.cmake", hang)
    small.git("commit", "--all", "--amend", "--no-edit")
    with small.start("release") as run:
        sleeper = Path("/proc", (tmp_path / "pid").read_text().strip(), "cmdline")
        run.send_signal(stop)
        output = run.communicate(timeout=60)[0]
    assert (run.returncode, output.splitlines()[-1]) == (130, "interrupted")
    assert not sleeper.exists() or not sleeper.read_bytes()
    assert contents(small.root / "dist") == before


def test_build_then_smoke_verifies_and_a_changed_file_is_refused(project):
    assert "run `crossdock build` first" in project.crossdock("smoke", expect=2)
    assert "blocks publishing" in project.crossdock("build", "--only", "x64")
    assert project.manifest()["targets"]["x64"]["verified"] == "not-run"
    project.crossdock("smoke")
    targets = project.manifest()["targets"]
    assert (targets["x64"]["verified"], targets["arm64"]["status"]) == ("native", "skipped")
    (project.root / "dist/b1" / X64_WHEEL).write_bytes(b"other")
    assert "missing or changed" in project.crossdock("smoke", expect=2)


def test_a_removed_define_or_a_changed_default_is_not_remembered(small):
    small.replace(
        "matrix.yaml", "artifacts: archive", "artifacts: archive, defines: {FAULT: no-rpath}"
    )
    small.crossdock("release", expect=1)
    small.git("checkout", "matrix.yaml")
    small.crossdock("release")
    small.replace("CMakeLists.txt", 'set(FAULT ""', 'set(FAULT "wrong-number"')
    assert "sum: 5051" in small.crossdock("release", expect=1)


def test_the_index_offers_each_name_once_and_no_stale_local_version(small):
    def listed():
        return (small.root / "dist/simple/summer/index.html").read_text()

    small.write("note", "uncommitted")
    small.crossdock("release", "--only", "sdist")
    assert "dirty" in listed()
    (small.root / "note").unlink()
    small.git("tag", "v0.3.1")
    small.crossdock("release", "--only", "sdist")
    assert "dirty" not in listed()
    assert listed().count("<a ") == 1


def test_a_build_sees_only_the_variables_that_its_row_names(project):
    project.write("faults.cmake", 'message(FATAL_ERROR "saw $ENV{SECRET}/$ENV{WANTED}/$ENV{SET}")')
    project.set_rows("{id: x64, platform: linux-x64, pass-env: WANTED, env: {SET: c}}")
    output = project.crossdock("build", env={"SECRET": "a", "WANTED": "b"}, expect=1)
    assert "saw /b/c" in output


@pytest.mark.slow
def test_two_runs_at_once_both_succeed(small):
    before = contents(small.root / "dist/b1")
    runs = [small.start("release", "--no-cache") for _ in range(2)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert contents(small.root / "dist/b1") == before


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_crossdock_installed_elsewhere_releases_a_folder_with_no_history(tmp_path, origin):
    copy = Project(tmp_path / "crossdock")
    copy.root.mkdir()
    shell("cp", "-r", "src", "pyproject.toml", "README.md", "LICENSE", copy.root, cwd=REPOSITORY)
    uv, outside = packaged.uv(), {"PYTHONPATH": ""}
    if origin == "git":
        copy.git("init")
        copy.commit()
        requirement = f"git+{copy.root.as_uri()}"
    else:
        shell(uv, "build", "--wheel", "--python", sys.executable, cwd=copy.root)
        [requirement] = copy.root.glob("dist/*.whl")
    shell(uv, "venv", "--python", sys.executable, tmp_path / "venv")
    shell(uv, "pip", "install", "--python", tmp_path / "venv", requirement, env=outside)
    project = Project.create(tmp_path / "summer", history=False)
    release = (tmp_path / "venv/bin/crossdock", "release", "--tag", "b9", "--only", "riscv64,sdist")
    shell(*release, cwd=project.root, env=outside)
    assert project.manifest("b9")["targets"]["riscv64"]["verified"] == "emulated"
    with tarfile.open(project.root / "dist/b9/summer-0.3.9.tar.gz") as sdist:
        assert sdist.extractfile("summer-0.3.9/VERSION").read() == b"0.3.9\n"


def test_a_command_that_fails_every_row_is_reported_once(tmp_path):
    row = "{{id: r{0}, source: p{0}, platform: linux-x64, builder: command, commands: cat lost}}"
    project = many_wheels.project_with(tmp_path / "many", *map(row.format, range(18)))
    for number in range(18):
        project.write(f"p{number}/pyproject.toml", f'[project]\nname = "p{number}"\nversion = "1"')
    printed = project.crossdock("release", expect=1)
    assert [printed.count(text) for text in ("running cat lost", "lost: No such", "log:")] == [
        1
    ] * 3
    assert "r17: FAILED FAIL FAIL" in printed
    assert "18 builds failed in this way" in printed
    repeat = printed.partition("repeat: crossdock ")[2].splitlines()[0]
    assert "lost: No such file" in project.crossdock(*repeat.split(), expect=1)
