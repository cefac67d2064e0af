"""Android rows from source to manifest, and Android programs under `crossdock run`."""

from dataclasses import replace

import pytest
from tests.support.compilers import cmake_file
from tests.support.phones import ANDROID, PROBE, command_on, compile_android
from tests.support.projects import CROSSDOCK, FIXTURES, Project, shell

from crossdock.formats import archive
from crossdock.toolchains import android

WHEEL = "scaler-0.3.1-py3-none-android_24_arm64_v8a.whl"
TARBALL = "scaler-b1-bin-android.tar.gz"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("android") / "scaler", "scaler")
    project.crossdock("release")
    return project


@pytest.fixture(scope="module")
def scaler(released, tmp_path_factory):
    top = archive.unpack(released.root / "dist/b1" / TARBALL, tmp_path_factory.mktemp("unpacked"))
    return top / "bin/scaler"


def test_the_tarball_and_the_wheel_ran_on_every_dsp(released):
    row = released.manifest()["targets"]["android"]
    assert {file["name"]: file["verified"] for file in row["files"]} == dict.fromkeys(
        (WHEEL, TARBALL), "simulated"
    )
    on_dsp = [check for check in row["checks"] if check["cpu"].startswith("snapdragon")]
    assert len(on_dsp) == 8
    for check in on_dsp:
        assert (check["counts"]["dsp-rpcs"], check["counts"]["dma-bytes"]) == (1, 512)
        assert check["facts"] == {"above 4 GiB": "no", "VTCM": str(1 << 20)}


def test_the_notes_give_the_facts(released):
    notes = (released.root / "dist/b1/NOTES.md").read_text()
    assert "- above 4 GiB: no\n- VTCM: 1048576 (on Snapdragon with Hexagon v73, Snapdragon" in notes


def test_run_takes_dsp_settings_and_prints_counts(scaler):
    run = (*CROSSDOCK, "run", "--cpu", "snapdragon-v75")
    output = shell(*run, "--dsp", "VTCM=256K", "--count", "--", scaler)
    assert "VTCM: 262144\nran on: dsp\n" in output
    assert "dma-bytes-out: 256\n" in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("snapdragon-v73 --dsp widnow=1M", "did you mean 'window'"),
        ("snapdragon-v73 --dsp window=big", "--dsp window cannot be 'big'; write a size"),
        ("snapdragon-v73 --dsp window=4G", "--dsp window should be less than"),
        ("android-cortex-a53 --dsp vtcm=1M", "has no DSP"),
        ("cortex-a53", "is for Android"),
    ],
)
def test_run_names_a_mistake(scaler, options, message):
    assert message in shell(*CROSSDOCK, "run", "--cpu", *options.split(), "--", scaler, expect=2)


def test_a_row_fails_if_its_dsp_never_ran_or_a_fact_is_missing(tmp_path):
    project = Project.create(tmp_path / "scaler", "scaler")
    row = "{id: %s, platform: android-arm64, artifacts: archive, smoke: {archive: bin/scaler, %s}}"
    project.set_rows(
        row % ("idle", "cpus: snapdragon-v73, must-count: dsp-rpcs"),
        row % ("mute", "facts: colour"),
    )
    project.commit()
    project.crossdock("release", expect=1)
    rows = project.manifest("b2")["targets"]
    assert "requires dsp-rpcs, but the simulator counted none" in rows["idle"]["reason"]
    assert "no command printed a line 'colour: ...'" in rows["mute"]["reason"]


@pytest.mark.parametrize(("cpu", "dotprod"), [("android-cortex-a53", 0), ("android-cortex-a76", 1)])
def test_the_c_library(tmp_path, cpu, dotprod):
    program = compile_android(tmp_path / "libc", PROBE / "libc.c")
    (tmp_path / "text").write_text("hello")
    assert shell(*command_on(cpu, program), tmp_path / "text", expect=3).splitlines() == [
        *("constructor", "threads: 13 5 1", "file: 5 1 H", "errno: 1", "page: 4096"),
        *("maths: 7.389 0.5", f"dotprod: {dotprod}", "atexit", "destructor"),
    ]
    assert 'assertion "count == 2" failed' in shell(*command_on(cpu, program), expect=-6)


def test_a_row_can_ask_for_the_ndk(project, tmp_path):
    project.set_rows("{id: ndk, platform: android-arm64, toolchain: ndk, min-os: 28}")
    project.commit()
    unset = project.crossdock("release", env={"ANDROID_NDK_ROOT": ""}, expect=2)
    assert "ANDROID_NDK_ROOT is not set" in unset
    # The mock checks what it is told, and then hands over to our own compiler.
    ndk = tmp_path / "ndk"
    (ndk / "build/cmake").mkdir(parents=True)
    compiler = cmake_file(replace(ANDROID, floor="28"), ndk)
    (ndk / "source.properties").write_text("Pkg.Desc = Mock\nPkg.Revision = 28.1.2\n")
    (ndk / "build/cmake/android.toolchain.cmake").write_text(
        'if(NOT "${ANDROID_ABI} ${ANDROID_PLATFORM}" STREQUAL "arm64-v8a android-28")\n'
        f'  message(FATAL_ERROR "wrong target")\nendif()\ninclude("{compiler}")\n'
    )
    project.crossdock("release", env={"ANDROID_NDK_ROOT": str(ndk)})
    row = project.manifest("b2")["targets"]["ndk"]
    assert (row["verified"], row["tools"]["ndk"]) == ("simulated", "28.1.2")
    assert "summer-0.3.2-py3-none-android_28_arm64_v8a.whl" in [f["name"] for f in row["files"]]


def test_an_extension_wheel_from_cibuildwheel_is_audited_and_stays_not_run(project, tmp_path):
    compiler = android.write_toolchain(ANDROID.arch, "24", tmp_path / "sdk", tmp_path / "sdk").env[
        "CC"
    ]
    env = f"PYTHONPATH: '{FIXTURES / 'android_wheel'}', ANDROID_CC: '{compiler}'"
    project.replace("pyproject.toml", 'wheel.py-api = "py3"\n', "")
    project.set_rows(
        "{id: phone, platform: android-arm64, builder: cibuildwheel, artifacts: wheel, "
        f"smoke: {{allow-not-run: true}}, env: {{{env}}}}}"
    )
    project.commit()
    assert "ANDROID_HOME is not set" in project.crossdock(
        "release", env={"ANDROID_HOME": ""}, expect=2
    )
    sdk = {"ANDROID_HOME": str(tmp_path / "sdk")}
    project.crossdock("release", env=sdk)
    [file] = project.manifest("b2")["targets"]["phone"]["files"]
    assert file["name"] == "summer-0.3.2-cp313-cp313-android_24_arm64_v8a.whl"
    assert file["verified"] == "not-run"

    project.replace("matrix.yaml", "ANDROID_CC", "LINKED_PYTHON: 3.14, ANDROID_CC")
    assert "needs libpython3.14.so" in project.crossdock("release", env=sdk, expect=1)
