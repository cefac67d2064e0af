"""Rows for newer CPUs than their platform's, with our compiler and with a vendor's."""

import shutil
import zipfile

import pytest
from tests.support.projects import REPOSITORY
from tests.support.vendor_layout import spacemit_tools

GENERAL = "summer-0.3.2-py3-none-manylinux_2_31_riscv64.whl"
SPECIAL = "summer-0.3.2-0spacemit_x60-py3-none-linux_riscv64.whl"
VENDOR_ROW = (
    "{id: k1, platform: linux-riscv64, toolchain: spacemit-gcc.cmake, sdks: RISCV_ROOT_PATH, "
    "glibc: 2.38, baseline: spacemit-x60, smoke: {cpus: spacemit-vendor-x60}}"
)
NEEDS_VECTORS = '#if !__riscv_v\n#error "no vectors"\n#endif\n'


def test_a_baseline_is_compiled_for_run_on_and_listed_apart(project):
    project.write(
        "sum.c", "#if K1\n" + NEEDS_VECTORS + "#endif\n" + (project.root / "sum.c").read_text()
    )
    general = "{id: any, platform: linux-riscv64, artifacts: wheel, smoke: {cpus: rv64gc}}"
    special = "{id: k1, platform: linux-riscv64, baseline: SpacemiT-X60, env: {CFLAGS: -DK1}}"
    project.set_rows(general, special)
    project.commit()
    assert SPECIAL in project.crossdock("plan", "--json")
    project.crossdock("release")

    row, out = project.manifest("b2")["targets"]["k1"], project.root / "dist"
    assert {check["cpu"] for check in row["checks"]} == {"spacemit-x60"}
    assert {file["baseline"] for file in row["files"]} == {"spacemit-x60"}
    everyones, own = (
        (out / n / "summer/index.html").read_text() for n in ("simple", "simple-spacemit-x60")
    )
    assert (GENERAL in everyones, SPECIAL in everyones) == (True, False)
    assert (GENERAL in own, SPECIAL in own) == (False, True)
    with zipfile.ZipFile(out / "b2" / SPECIAL) as wheel:
        assert b"\nBuild: 0spacemit_x60\n" in wheel.read("summer-0.3.2.dist-info/WHEEL")
    notes = (out / "b2/NOTES.md").read_text()
    commands = notes.split("```sh\n")[1:]
    assert [SPECIAL in text.partition("```")[0] for text in commands if "pip install" in text] == [
        False,
        True,
    ]
    assert "# Only for SpacemiT X60" in notes


def test_a_baseline_of_another_platform_is_refused(project):
    project.set_rows("{id: k1, platform: linux-riscv64, baseline: haswell}")
    assert "'haswell' is no linux-riscv64 CPU; choose from rvv-128" in project.crossdock(
        "plan", expect=2
    )


@pytest.mark.slow
def test_the_vendors_tools_build_and_run_a_row(project, tmp_path):
    env = spacemit_tools(tmp_path / "vendor")
    shutil.copy(REPOSITORY / "packaging/spacemit-gcc.cmake", project.root)
    project.write(
        "sum.c",
        NEEDS_VECTORS + "#if __clang__\n#error\n#endif\n" + (project.root / "sum.c").read_text(),
    )
    project.set_rows(VENDOR_ROW)
    project.commit()
    for variable in env:
        output = project.crossdock("release", env=env | {variable: ""}, expect=None)
        assert f"{variable} is not set" in output
    project.crossdock("release", env=env)

    checks = project.manifest("b2")["targets"]["k1"]["checks"]
    assert [(check["cpu"], check["how"]) for check in checks] == 2 * [
        ("spacemit-x60", "simulated"),
        ("spacemit-vendor-x60", "emulated"),
    ]
    calls = (tmp_path / "vendor/qemu/calls").read_text()
    assert f"-L {env['RISCV_ROOT_PATH']}/sysroot -E SPACEMIT_CORE_ARCH=A03C" in calls
