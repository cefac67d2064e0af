"""The fixture project for each system that is not little-endian Linux."""

import plistlib
import tarfile
import zipfile

import pytest
from tests.support.projects import Project

SOUND = {
    "s390x": "platform: linux-s390x",
    "mac-arm64": "platform: macos-arm64",
    "mac-x64": "platform: macos-x64, min-os: 13.3",
    "xcframework": "platform: ios, artifacts: archive",
    "win-x64": "platform: windows-x64, ctest: true",
}
# The platform, the fault, and what the failure must say.
CAUGHT = [
    (
        "macos-arm64",
        "no-rpath",
        "bin/summer needs @rpath/libsum.1.dylib, which is not on its rpath",
    ),
    ("macos-arm64", "build-rpath", "bin/summer has the rpath '/"),
    ("macos-x64", "install-name", "has the install name /opt/summer/lib/libsum.1.dylib"),
    ("ios", "new-system", "holds sum.c.o, which needs version 17.0 of the system"),
    ("windows-x64", "dll-elsewhere", "tools/summer.exe imports libsum.dll, which is not in its"),
    ("windows-x64", "wrong-number", "expected the line 'sum: 5050', but got 'sum: 5051'"),
    ("windows-x64", "new-instruction", "on wine-x86-64: `bin/summer` exited with status"),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("platforms") / "summer")
    tests = "enable_testing()\nadd_test(NAME sums COMMAND summer)\n"
    project.replace("CMakeLists.txt", "include(faults", f"{tests}include(faults")
    project.set_rows(*(f"{{id: {name}, {settings}}}" for name, settings in SOUND.items()))
    project.commit()
    return project, project.crossdock("release")


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("faults") / "summer")
    row = "{{id: {1}, platform: {0}, artifacts: archive, defines: {{FAULT: {1}}}}}"
    project.set_rows(*(row.format(*case) for case in CAUGHT))
    project.commit()
    project.crossdock("release", expect=1)
    return project.manifest("b2")["targets"]


def test_each_row_has_its_files_and_says_what_ran_them(released):
    project, output = released
    found = {
        name: (row["verified"], [file["name"] for file in row["files"]])
        for name, row in project.manifest("b2")["targets"].items()
    }
    wheel = "summer-0.3.2-py3-none-{}.whl".format
    assert found == {
        "s390x": ("emulated", ["summer-b2-bin-s390x.tar.gz", wheel("manylinux_2_17_s390x")]),
        "mac-arm64": ("not-run", ["summer-b2-bin-mac-arm64.tar.gz", wheel("macosx_11_0_arm64")]),
        "mac-x64": ("not-run", ["summer-b2-bin-mac-x64.tar.gz", wheel("macosx_14_0_x86_64")]),
        "xcframework": ("not-run", ["summer-b2-xcframework.zip"]),
        "win-x64": ("emulated", ["summer-b2-bin-win-x64.zip", wheel("win_amd64")]),
    }
    assert "blocks publishing" in " ".join(output.split())


def test_a_zip_has_no_top_folder_and_a_tarball_has_one(released):
    folder = released[0].root / "dist/b2"
    names = zipfile.ZipFile(folder / "summer-b2-bin-win-x64.zip").namelist()
    assert names == ["LICENSE", "bin/libsum.dll", "bin/summer.exe", "lib/libsum.dll.a"]
    with tarfile.open(folder / "summer-b2-bin-mac-arm64.tar.gz") as tar:
        assert tar.getmember("summer-b2/lib/libsum.dylib").linkname == "libsum.1.dylib"


def test_the_xcframework_holds_what_its_description_lists(released):
    bundle = zipfile.Path(released[0].root / "dist/b2/summer-b2-xcframework.zip")
    bundle /= "summer.xcframework"
    found = {}
    for entry in plistlib.loads((bundle / "Info.plist").read_bytes())["AvailableLibraries"]:
        folder = bundle / entry["LibraryIdentifier"]
        assert b"_sum_to" in (folder / entry["LibraryPath"]).read_bytes()
        headers = folder / entry["HeadersPath"]
        assert (headers / "sum.h").is_file()
        assert 'header "../sum.h"' in (headers / "summer/module.modulemap").read_text()
        found[entry.get("SupportedPlatformVariant")] = entry["SupportedArchitectures"]
    assert found == {None: ["arm64"], "simulator": ["arm64", "x86_64"]}


def test_a_clone_elsewhere_gives_the_same_bytes(released, tmp_path):
    released[0].git("clone", ".", tmp_path / "another folder")
    clone = Project(tmp_path / "another folder")
    clone.crossdock("build", "--only", "mac-arm64,xcframework,win-x64")
    first, second = (
        set((p.root / "dist/b2/SHA256SUMS").read_text().splitlines()) for p in (released[0], clone)
    )
    second = {line for line in second if line.endswith((".whl", ".zip", ".tar.gz"))}
    assert len(second) == 5
    assert second <= first


def test_smoke_leaves_a_row_that_nothing_here_can_run_as_it_is(released):
    assert "nothing ran the archive" in released[0].crossdock("smoke", "--only", "mac-arm64")
    assert released[0].manifest("b2")["targets"]["mac-arm64"]["verified"] == "not-run"


def test_a_windows_wheel_can_be_tried_by_hand(released):
    wheel = "dist/b2/summer-0.3.2-py3-none-win_amd64.whl"
    command = ("run", "--cpu", "wine", "--install", wheel, "--", "python", "-P")
    assert "sum: 5050" in released[0].crossdock(*command, "-m", "summer")
    released[0].crossdock(*command, "-c", "import os; exit(7 * (os.name == 'nt'))", expect=7)


@pytest.mark.parametrize(("platform", "fault", "cause"), CAUGHT, ids=[f[1] for f in CAUGHT])
def test_the_fault_is_caught(faulty, platform, fault, cause):
    assert cause in faulty[fault]["reason"]


def test_a_new_instruction_passes_under_wine_on_a_new_cpu(faulty):
    passed = {check["cpu"]: check["passed"] for check in faulty["new-instruction"]["checks"]}
    assert passed == {"wine-x86-64": False, "wine": True}


@pytest.mark.slow
def test_windows_on_arm_is_built_and_not_called_run(project):
    project.set_rows("{id: arm, platform: windows-arm64}")
    project.commit()
    project.crossdock("release")
    row = project.manifest("b2")["targets"]["arm"]
    names = ["summer-b2-bin-arm.zip", "summer-0.3.2-py3-none-win_arm64.whl"]
    assert (row["verified"], [file["name"] for file in row["files"]]) == ("not-run", names)
