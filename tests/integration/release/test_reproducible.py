"""The same commit gives the same bytes, and `verify --rebuild` shows it or says where not."""

import json

import pytest
from tests.support.projects import CROSSDOCK, Project, contents, shell


@pytest.mark.slow
def test_another_folder_cache_umask_and_time_zone_give_the_same_release(project, tmp_path):
    project.crossdock("build", "--only", "riscv64,sdist")
    elsewhere = tmp_path / "some other/deeper clone"
    script = 'umask 077 && git clone "$1" "$2" && cd "$2" && shift 2 && "$@"'
    env = {"CROSSDOCK_CACHE": str(tmp_path / "an empty cache"), "TZ": "Asia/Tokyo", "USER": "other"}
    build = (*CROSSDOCK, "build", "--only", "riscv64,sdist")
    shell("sh", "-c", script, "sh", project.root, elsewhere, *build, env=env)
    assert (elsewhere / "sum.c").stat().st_mode & 0o777 == 0o600
    assert contents(elsewhere / "dist/b1") == contents(project.root / "dist/b1")
    assert "same bytes" in Project(elsewhere).crossdock("verify", "dist/b1", "--rebuild")


def test_a_rebuild_names_the_first_member_that_differs(project):
    project.write(
        "faults.cmake",
        "string(RANDOM dice)\nfile(WRITE ${CMAKE_BINARY_DIR}/dice ${dice})\n"
        "install(FILES ${CMAKE_BINARY_DIR}/dice DESTINATION share COMPONENT archive)\n",
    )
    project.commit()
    project.crossdock("build", "--only", "x64")
    output = project.crossdock("verify", "dist/b2", "--rebuild", expect=1)
    assert "x64.tar.gz differs first in the contents of summer-b2/share/dice" in output
    assert ".whl" not in output


def test_a_rebuild_compares_zips_and_needs_a_built_row(project):
    row = "id: ui, platform: any, artifacts: archive, archive-name: ui.zip, builder: command"
    project.set_rows(f"{{{row}, commands: 'sh make.sh {{output}}'}}")
    for script, status, printed in (
        ("echo 1 > $1/page", 0, "same bytes"),
        ("date +%N > $1/page", 1, "ui.zip differs first in the contents of page"),
        ("false", 2, "no row that was built"),
    ):
        project.write("make.sh", script)
        project.commit()
        project.crossdock("build", expect=None)
        folder = f"dist/b{project.git('rev-list', '--count', 'HEAD')}"
        assert printed in project.crossdock("verify", folder, "--rebuild", expect=status)


def test_a_downloaded_release_may_lie_next_to_the_checkout_or_in_it(project):
    project.crossdock("build", "--only", "sdist")
    release = project.root / "dist/b1"
    for place in ("../download", "download"):
        release = release.rename(project.root / place)
        assert "same bytes" in project.crossdock("verify", place, "--rebuild")


def test_a_rebuild_uses_the_recorded_tools_and_source(project):
    project.crossdock("build", "--only", "sdist")
    path, manifest = project.root / "dist/b1/manifest.json", project.manifest()
    tools = manifest["targets"]["sdist"]["tools"]
    [backend] = [name for name in tools if name.startswith("scikit")]
    for name, status, cause in ((backend, 1, "==0.0.1"), ("ziglang", 2, "ziglang==0.0.1")):
        tools[name] = "0.0.1"
        path.write_text(json.dumps(manifest))
        assert cause in project.crossdock("verify", "dist/b1", "--rebuild", expect=status)
    project.commit()
    assert "checkout of b1" in project.crossdock("verify", "dist/b1", "--rebuild", expect=2)
