"""Installers are planned, hashed, joined and checked like any other file of a release."""

import json
import shutil

import pytest
from tests.support.installers import Row, release, windows
from tests.support.projects import contents, shell

from crossdock.build.audit.contents import contents_of
from crossdock.formats.binary import Binary
from crossdock.hardware.architectures import BASELINES
from crossdock.hardware.features import FEATURES
from crossdock.release.verify import verify
from crossdock.support import files
from crossdock.support.errors import CrossdockError
from crossdock.systems import PLATFORMS

SCRIPTS = ["install.sh", "install.ps1"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([Row("a"), windows("b")], [*SCRIPTS, "demo.rb", "demo.json"]),
        ([Row("a", "linux-riscv64")], SCRIPTS),
        ([Row("library", programs=())], []),
    ],
)
def test_a_release_has_those_that_suit_its_programs(tmp_path, rows, expected):
    folder = release(tmp_path / "one", *rows)
    assert [asset.name for asset in verify(folder).installers] == expected
    assert contents(folder) == contents(release(tmp_path / "two", *rows))
    for name in expected:
        assert f"{files.sha256(folder / name)}  {name}\n" in (folder / "SHA256SUMS").read_text()
        (folder / name).write_text("changed")
        with pytest.raises(CrossdockError, match=f"{name} has 7 bytes"):
            verify(folder)


@pytest.mark.slow
def test_parts_give_the_same_installers_as_one_run(project, tmp_path):
    project.set_rows(
        *(f"{{id: {a}, platform: linux-{a}, artifacts: archive}}" for a in ("x64", "arm64"))
    )
    project.commit()
    for row in ("x64", "arm64"):
        project.crossdock("build", "--only", row)
        project.crossdock("build", "--only", row, "--out", tmp_path / "parts" / row)
    stepwise = shutil.move(project.root / "dist/b2", tmp_path / "stepwise")
    project.crossdock("merge", tmp_path / "parts")
    merged = project.root / "dist/b2"
    planned = json.loads(project.crossdock("plan", "--json"))["installers"]
    assert [asset.name for asset in verify(merged).installers] == planned == [*SCRIPTS, "summer.rb"]
    assert verify(stepwise).installers == verify(merged).installers
    assert "variants='x64 arm64'" in (merged / "install.sh").read_text()
    shell("sh", merged / "install.sh", "--from", merged, "--prefix", tmp_path / "prefix")
    assert "sum: 5050" in shell(tmp_path / "prefix/bin/summer")


def test_commands_are_the_programs_links_and_scripts_on_top_or_in_bin(tmp_path):
    programs = [tmp_path / name for name in ("flat", "bin/flat", "server", "libexec/helper")]
    for path in (*programs, tmp_path / "bin/libplugin.so"):
        path.parent.mkdir(exist_ok=True)
        path.touch(0o755)
    (tmp_path / "bin/alias").symlink_to("../libexec/helper")
    files.write_script(tmp_path / "bin/script", "")
    (tmp_path / "example.py").write_text("#!/usr/bin/python3\n")
    binaries = [Binary(path, "ELF", is_program=True) for path in programs]
    linux, on_windows = (
        contents_of(tmp_path, files.walk(tmp_path), binaries, PLATFORMS[name])
        for name in ("linux-x64", "windows-x64")
    )
    assert (linux.commands, linux.is_static) == (
        ("bin/alias", "bin/flat", "bin/script", "server"),
        True,
    )
    assert (on_windows.commands, on_windows.is_static) == (
        ("bin/alias", "bin/flat", "server"),
        None,
    )


def test_every_baseline_can_be_recognised():
    assert {*FEATURES} == {*BASELINES}
