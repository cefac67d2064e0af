"""Each check can fail: one release of the fixture project, with a different fault in each row."""

import pytest
from tests.support.projects import CROSSDOCK, Project, shell

# The fault, the artifact that carries it, and what the failure must say.
CAUGHT = [
    ("new-instruction", "archive", "on x86-64: `bin/summer` was killed by signal 4"),
    ("new-instruction", "wheel", "on x86-64: `python -m summer` was killed by signal 4"),
    ("wrong-number", "archive", "expected the line 'sum: 5050', but got 'sum: 5051'"),
    ("wrong-number", "wheel", "expected the line 'sum: 5050', but got 'sum: 5051'"),
    ("wrong-architecture", "archive", "lib/other.so is ELF AARCH64, the wrong architecture"),
    ("new-glibc", "archive", "needs reallocarray@GLIBC_2.26, newer than glibc 2.17"),
    ("new-glibc", "wheel", "needs reallocarray@GLIBC_2.26, newer than glibc 2.17"),
    ("musl", "archive", "lib/musl.so is linked against another C library"),
    ("build-rpath", "archive", "bin/summer has the rpath '/"),
    ("no-rpath", "archive", "bin/summer needs libsum.so.1, which is not on its rpath"),
    ("broken-symlink", "archive", "lib/link.so is a broken symlink"),
    ("escaping-symlink", "archive", "lib/link.so is a symlink to ../../.., outside"),
    ("not-executable", "archive", "bin/copy is a program without its executable bit"),
    ("build-path", "archive", "lib/sum.pc holds the build path"),
    ("extension-module", "wheel", "the tag py3-none promises any Python"),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("faults") / "summer")
    rows = []
    for fault, artifact, _ in CAUGHT:
        # Two wheels for one platform need two names, so each is a package of its own.
        name = f"{fault}-{artifact}"
        Project.create(project.root / name, history=False).replace(
            "pyproject.toml", 'name = "summer"', f'name = "{name}"'
        )
        settings = f"source: {name}, artifacts: {artifact}, defines: {{FAULT: {fault}}}"
        rows.append(f"{{id: {name}, platform: linux-x64, {settings}}}")
    project.set_rows(*rows, "{id: sound, platform: linux-x64}")
    project.commit()
    return project, project.crossdock("release", expect=1)


@pytest.mark.parametrize(("fault", "artifact", "cause"), CAUGHT, ids=[f[0] for f in CAUGHT])
def test_the_fault_is_caught(released, fault, artifact, cause):
    project, output = released
    row = project.manifest("b2")["targets"][f"{fault}-{artifact}"]
    assert row["status"] == "failed"
    assert cause in row["reason"]
    assert cause in output
    # A fault that fails the archive and the wheel in the same words is reported once.
    repeat = f"repeat: crossdock release --only {fault}-{artifact}\n"
    assert repeat in output or f"  {fault}-archive, {fault}-wheel\n" in output


def test_a_new_instruction_passes_on_a_new_cpu(released):
    checks = released[0].manifest("b2")["targets"]["new-instruction-archive"]["checks"]
    passed = {check["cpu"]: check["passed"] for check in checks}
    assert (passed["x86-64"], passed["haswell"]) == (False, True)


def test_the_sound_row_finishes_and_alone_is_offered(released):
    project, _ = released
    assert project.manifest("b2")["targets"]["sound"]["status"] == "built"
    assert [path.name for path in (project.root / "dist/simple").glob("*/")] == ["summer"]
    assert len((project.root / "dist/b2/SHA256SUMS").read_text().splitlines()) == 6
    assert "\nvariants=sound\n" in (project.root / "dist/b2/install.sh").read_text()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("artifacts: wheel, components: {wheel: whele}", "it is empty"),
        ("components: {archive: archvie}", "component 'archvie' installs nothing"),
        (
            "artifacts: wheel, defines: {FALUT: x}",
            "never read the define FALUT; did you mean FAULT?",
        ),
        ("artifacts: archive, defines: {FALUT: x}", "never read the define FALUT"),
        ("artifacts: archive, smoke: {archive: bin/sumer}", "which has bin/summer"),
        (
            "artifacts: wheel, smoke: {cpus: x86-64, timeout: 10, wheel: sleep 600}",
            "`sleep 600` timed out after 10 s",
        ),
    ],
)
def test_a_wrong_setting_fails_every_time(project, settings, cause):
    project.set_rows(f"{{id: x64, platform: linux-x64, {settings}}}")
    for _ in range(1 if "timeout" in settings else 2):
        assert cause in project.crossdock("release", expect=1)


def test_a_missing_licence_is_caught(project):
    (project.root / "LICENSE").unlink()
    output = project.crossdock("build", "--only", "x64,sdist", expect=1)
    assert "it holds no licence" in output
    assert {project.manifest("b1-dirty")["targets"][row]["status"] for row in ("x64", "sdist")} == {
        "failed"
    }


def test_a_compile_error_is_quoted(project):
    project.replace("sum.c", "return (int)total;", "return totl;")
    assert "undeclared identifier 'totl'" in project.crossdock("build", "--only", "x64", expect=1)


def test_a_check_can_be_sent_ctrl_c_though_crossdock_runs_in_the_background(project):
    command = "sh -c 'bin/summer; env --list-signal-handling true 2>&1 | grep INT && exit 1; :'"
    smoke = f'{{cpus: x86-64, archive: "{command}"}}'
    project.set_rows(f"{{id: row, platform: linux-x64, artifacts: archive, smoke: {smoke}}}")
    shell("env", "--ignore-signal=INT", *CROSSDOCK, "release", cwd=project.root)
