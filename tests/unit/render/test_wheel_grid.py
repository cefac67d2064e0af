"""The notes of a release with many wheels."""

import re

import pytest
from tests.support import releases
from tests.support.many_wheels import SDIST, linux_rows, outcome_of, project_with, with_check

from crossdock.manifest import Link
from crossdock.render.notes import LONGEST_NOTES, render_notes
from crossdock.support.errors import condensed

RELEASES = "https://github.com/acme/demo/releases"


@pytest.fixture(autouse=True)
def repository_name(monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/demo")
    monkeypatch.delenv("GITHUB_API_URL", raising=False)
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    tool = "{id: tool, platform: linux-x64, glibc: '2.28', artifacts: [archive, wheel]}"
    return project_with(tmp_path_factory.mktemp("notes"), *linux_rows(), tool, SDIST, api="cp312")


def test_the_wheels_are_a_grid_behind_one_command(project):
    manifest = outcome_of(project)[1].manifest
    guide = (Link(text="guide", url="https://x.example/"),)
    manifest.targets["linux-x86"] = manifest.targets["linux-x86"].model_copy(
        update={"links": guide}
    )
    notes = render_notes(manifest, project.root)
    assert re.findall(r"--find-links (\S+)", notes) == [f"{RELEASES}/expanded_assets/b2"]
    assert all(notes.count(f"({RELEASES}/download/b2/{a.name})") == 1 for a in manifest.assets())
    unlinked = re.sub(r"\[([^]]*)\]\(\S*\)", r"\1", notes)
    for line in (
        "**All:**\n- linux-x86 - guide\n- tool\n- sdist\n",
        "| Platform | 3.11 | 3.12+ | 3.14t | 3.15t | Needs |\n|---|---|---|---|---|---|",
        "| linux-arm64 | emulator | emulator | emulator | **untested** (1) | glibc 2.17+, pip",
        "- `3.12+` is one abi3 wheel for Python 3.12 and later.\n- (1) Not tested, because neither",
        "- linux-arm64: in the QEMU emulator (Arm Cortex-A53, Arm Cortex-A76).\n",
        "|---|\n| tool | glibc 2.28+ | Tested on real hardware |",
    ):
        assert line in unlinked


def test_a_failed_row_shows_what_passed_and_offers_nothing(project):
    def fail(build, result):
        return with_check(result, passed=build.name != "linux-x64@3.11", enable_gil=("demo.core",))

    notes = render_notes(outcome_of(project, fail)[1].manifest, project.root)
    assert "| linux-x64 | **FAILED** † | hardware † | hardware † | **untested** (1) |" in notes
    assert "- † demo.core turns the GIL back on." in notes


def test_pip_is_not_left_to_choose_between_baselines(project):
    manifest = outcome_of(project)[1].manifest
    row = manifest.targets["tool"]
    raised = tuple(asset.model_copy(update={"baseline": "haswell"}) for asset in row.files)
    manifest.targets["tool"] = row.model_copy(update={"files": raised})
    usual, special = re.findall(r"```sh\n(.*?)```", render_notes(manifest, project.root), re.DOTALL)
    assert (usual.count(".whl"), usual.count("2_28_x86_64"), special.count("2_28_x86_64")) == (
        28,
        0,
        4,
    )


def test_a_thousand_wheels_stay_within_githubs_limit(tmp_path):
    one = releases.wheel(tmp_path, "1.0")
    names = "a_package_with_a_long_name-1.0-cp3{0}-cp3{0}-manylinux_2_{1}_x86_64.whl"
    rows = {
        f"row-{row}": releases.row(
            f"Linux with glibc 2.{row}",
            *(one.model_copy(update={"name": names.format(n, row)}) for n in range(10, 17)),
        )
        for row in range(143)
    }
    notes = render_notes(releases.manifest(rows), tmp_path)
    assert len(notes) < LONGEST_NOTES // 4
    assert notes.count(" hardware |") == 1001
    assert f"[SHA256SUMS]({RELEASES}/download/b3/SHA256SUMS) has their names" in notes


def test_what_is_wrong_with_many_files_is_said_once():
    problems = [*(f"{n}.whl has a local version" for n in range(30)), "0.whl lacks a RECORD"]
    assert condensed(problems) == [
        "0.whl has a local version (the same goes for 29 more files)",
        "0.whl lacks a RECORD",
    ]
