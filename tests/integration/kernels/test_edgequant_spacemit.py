"""edgequant on simulated SpacemiT boards: its kernels, its workers and its fallbacks."""

import os
import re
from types import SimpleNamespace

import pytest
from tests.support.compilers import cmake_file, compile_c
from tests.support.projects import FIXTURES, REPOSITORY, shell
from tests.support.vendor_layout import spacemit_tools

from crossdock.check import counters
from crossdock.fetch import packaged
from crossdock.hardware.architectures import CPUS
from crossdock.python.target_root import target_root
from crossdock.runners.selection import runner_for
from crossdock.support import files
from crossdock.systems import PLATFORMS

RISCV = PLATFORMS["linux-riscv64"]
K1, K3 = "spacemit-x60", "spacemit-a100"
MARCHID = {
    "X60": "0x8000000058000001",
    "X100": "0x8000000058000002",
    "A100": "0x8000000041000002",
    "other": "0x8000000000000007",
}


def build(folder, toolchain_file, env=None):
    cmake, ninja = packaged.cmake(), f"-DCMAKE_MAKE_PROGRAM={packaged.ninja()}"
    options = ("-GNinja", ninja, "--toolchain", toolchain_file, "-DEDGEQUANT_WERROR=ON")
    shell(cmake, "-S", REPOSITORY / "native", "-B", folder, *options, env=env)
    shell(cmake, "--build", folder, env=env)
    return folder


def run_on(model, program, *words, env=None, expect=0):
    """Whatever happens, no matrix instruction may come from a thread that is not fit for it."""
    with files.scratch_folder() as folder:
        start = runner_for(CPUS[model], RISCV, target_root(RISCV)).command(program)
        output = shell(
            *start, *words, env=counters.environment(folder) | (env or {}), expect=expect
        )
        counts = counters.read(folder, CPUS[K1].counters)
    matrix_instructions = counts.pop("matrix-instructions")
    assert not any(counts.values()), counts
    return SimpleNamespace(lines=output.splitlines(), text=output, ran=matrix_instructions)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edgequant")
    build(folder, cmake_file(RISCV, folder))
    sources = (FIXTURES / "spacemit" / name for name in ("user.c", "stand_ins.c"))
    library = (f"-L{folder}/lib", "-ledgequant", f"-Wl,-rpath,{folder}/lib", "-rdynamic")
    compile_c(RISCV.name, folder / "user", *sources, f"-I{REPOSITORY}/native/include", *library)
    tcm = files.fresh_folder(folder / "tcm") / "libspine_tcm.so"
    compile_c(RISCV.name, tcm, FIXTURES / "spacemit/tcm.c", "-shared", "-fPIC")
    return folder


@pytest.fixture
def user(built):
    return lambda model, steps, expect=0, **env: run_on(
        model, built / "user", *steps.split(), env=env, expect=expect
    )


@pytest.fixture
def cpuinfo(tmp_path):
    def write(*cores):
        blocks = (
            f"processor\t: {n}\nhart\t\t: {n + 1}\nhart isa\t: rv64imafdcv{'_zfoo' * 300}\n"
            f"mvendorid\t: 0x710\nmarchid\t\t: {MARCHID[core]}\nmimpid\t\t: 0x1\n"
            for n, core in enumerate(cores)
            if core
        )
        (tmp_path / "cpuinfo").write_text("\n".join(blocks))
        return str(tmp_path / "cpuinfo")

    return write


@pytest.mark.parametrize(("model", "path"), [(K1, "ime1"), (K3, "ime2")])
def test_every_format_agrees_with_the_reference(built, model, path):
    done = run_on(model, built / "bin/edgequant", "selftest", "--full")
    assert f"{path}: ok" in done.lines
    assert done.ran > 100_000


@pytest.mark.slow
def test_gcc_builds_the_same_kernels(tmp_path):
    env = spacemit_tools(tmp_path / "vendor")
    folder = build(tmp_path / "build", REPOSITORY / "packaging/spacemit-gcc.cmake", env)
    for model, path in ((K1, "ime1"), (K3, "ime2")):
        assert f"{path}: ok" in run_on(model, folder / "bin/edgequant", "selftest").lines


@pytest.mark.parametrize(
    ("cores", "found", "preferred"),
    [
        (["X60"] * 8, "A60 0-3 X60 4-7", "0-3"),
        (["X60", None, "X60", "X60", "X60"], "A60 0,2-3 X60 4", "0,2-3"),
        (["X100"] * 8 + ["A100"] * 8, "X100 0-7 A100 8-15", "8-15"),
        (["X100"] * 8, "X100 0-7", "none"),
        (["other"] * 4, "none of SpacemiT's", "none"),
        (["other"] * 100 + ["A100"], "none of SpacemiT's", "none"),
        ([], "none of SpacemiT's", "none"),
    ],
)
def test_cores_are_found_in_cpuinfo(user, cpuinfo, cores, found, preferred):
    done = user("rvv-256", "info matmul=2", CPUINFO=cpuinfo(*cores))
    assert {f"cores: {found}", f"preferred cores: {preferred}"} <= set(done.lines)
    assert {"path: rvv", "matmul: right"} <= set(done.lines)


@pytest.mark.parametrize("model", [K1, K3])
def test_the_caller_stays_where_it_is_and_never_runs_ime(user, model):
    once = user(model, "cpus matmul=1 cpus raise")
    assert once.lines[-3:] == ["matmul: right", "cpus: ff", "handler: the program's own"]
    checks = user(model, "info").ran
    product = once.ran - checks
    assert product > checks > 0
    forked = user(model, "matmul=1 fork matmul=1 matmul=8 at-once cpus")
    assert forked.text.count("matmul: right") == 6
    assert (forked.ran, forked.lines[-1]) == (2 * checks + 6 * product, "cpus: ff")


@pytest.mark.parametrize(
    ("model", "steps", "env", "cause"),
    [
        ("rvv-256", "", {"SPACEMIT_CORE_ARCH": "A03C"}, "trapped in its known-answer check"),
        ("rvv-256", "", {"SPACEMIT_CORE_ARCH": "0xa03c", "WRONG_ANSWERS": "1"}, "failed its known"),
        ("rvv-256", "", {"SPACEMIT_CORE_ARCH": "A064"}, "found the wrong VLEN"),
        ("rvv-256", "", {"SPACEMIT_CORE_ARCH": "A0C8"}, "no preferred core has a matrix unit"),
        ("rvv-256", "", {"SPACEMIT_CORE_ARCH": "5064"}, "no preferred core has a matrix unit"),
        (K1, "", {"SPACEMIT_PERFER_CORE_ARCH": "503C"}, "no preferred core has a matrix unit"),
        (K1, "", {"PINNING_FAILS": "1"}, "cannot pin a thread"),
        (K3, "", {"PINNING_FAILS": "1"}, "cannot pin a thread"),
        (K1, "", {"CROSSDOCK_CPUSET": "f0"}, "has no matrix core among"),
        (K1, "pin=30", {}, "has no matrix core among"),
        (K3, "", {"CROSSDOCK_CPUSET": "ff"}, "cannot move a thread"),
    ],
)
def test_rvv_takes_over_and_info_says_why(user, model, steps, env, cause):
    done = user(model, f"{steps} info matmul=2" + " raise" * ("WRONG_ANSWERS" not in env), **env)
    assert {"path: rvv", "kernel Q4_K: rvv", "matmul: right"} <= set(done.lines)
    assert f"ime: none ({cause}" in done.text
    assert "WRONG_ANSWERS" in env or done.lines[-1] == "handler: the program's own"
    assert not done.ran


def test_a_child_that_leaves_the_matrix_cores_still_multiplies(user):
    done = user(K1, "matmul=1 fork pin=f0 matmul=2")
    assert done.text.count("matmul: right") == 2
    assert done.ran == user(K1, "matmul=1").ran


@pytest.mark.parametrize(
    ("model", "steps", "env", "line"),
    [
        (K1, "", {"SPACEMIT_PERFER_CORE_ID": "3, 1"}, "ime: 1, on cores 1,3"),
        (K1, "", {"SPACEMIT_CORE_ARCH": "A064"}, "ime: 1, on cores 0-3"),
        (K1, "pin=3c", {}, "ime: 1, on cores 2-3"),
        (
            K3,
            "",
            {"SPACEMIT_PERFER_CORE_ARCH": "a064", "SPACEMIT_PERFER_CORE_ID": "9"},
            "ime: 2, on cores 9",
        ),
        (K3, "", {"CROSSDOCK_CPUSET": "0301"}, "ime: 2, on cores 8-9"),
        (K3, "", {"CROSSDOCK_CPUSET": "c000"}, "ime: 2, on cores 14-15"),
        (
            K1,
            "",
            {"CPUINFO": os.devnull, "SPACEMIT_CORE_ARCH": "A03C", "CROSSDOCK_CPUSET": "f"},
            "ime: 1, on cores 0-3",
        ),
    ],
)
def test_workers_take_the_cores_that_are_preferred_and_allowed(user, model, steps, env, line):
    done = user(model, f"{steps} info matmul=8", **env)
    assert {line, "matmul: right"} <= set(done.lines)


def test_an_x100_runs_ime1_only_when_it_is_preferred(user, cpuinfo):
    x100 = {"CPUINFO": cpuinfo(*["X100"] * 4)}
    assert "path: rvv" in user(K1, "info", **x100).lines
    assert "path: ime1" in user(K1, "info", SPACEMIT_PERFER_CORE_ARCH="5064", **x100).lines


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        ("SPACEMIT_CORE_ARCH", ["", "A60!", "10000", "-1"]),
        ("SPACEMIT_PERFER_CORE_ARCH", ["", "zz", "A064"]),
        ("SPACEMIT_PERFER_CORE_ID", ["", "0-3", "0,", "4,5,6,7", "64", "9" * 30]),
        ("SPACEMIT_MEM_BACKEND", ["HUGE"]),
    ],
)
def test_a_bad_value_is_an_error_that_names_it(user, variable, values):
    model = "rvv-256" if variable == "SPACEMIT_CORE_ARCH" else K1
    for value in values:
        assert f"edgequant: {variable} " in user(model, "info", 2, **{variable: value}).text
    assert f"failed: {variable} " in user(model, "matmul=1", 1, **{variable: values[0]}).text


@pytest.mark.parametrize(
    ("value", "env", "shown", "chunks"),
    [
        ("", {}, "HPAGE", ["huge pages: 64 MiB"]),
        ("none", {}, "NONE", []),
        ("Posix", {}, "POSIX", ["aligned_alloc: 64 MiB"]),
        ("HPAGE1GB", {"GIGABYTE_PAGES": "1"}, "HPAGE1GB", ["device: 1 GiB, flags 1"]),
        ("HPAGE1GB", {}, "HPAGE (/dev/hugetlb_1g cannot be opened)", ["huge pages: 64 MiB"]),
    ],
)
def test_the_pool_reuses_one_chunk_of_its_back_end(user, value, env, shown, chunks):
    done = user(K1, "info churn matmul=1", SPACEMIT_MEM_BACKEND=value, **env)
    assert {f"memory: {shown}", "churn: intact", "matmul: right"} <= set(done.lines)
    assert [line for line in done.lines if re.search(r"[MG]iB", line)] == chunks


def test_a_child_leaves_the_shared_gigabyte_page_to_its_parent(user):
    done = user(K1, "keep fork", SPACEMIT_MEM_BACKEND="HPAGE1GB", GIGABYTE_PAGES="1")
    assert done.lines == [*["device: 1 GiB, flags 1"] * 2, "churn: intact"]


def test_tcm_is_the_scratch_of_its_own_core(user, built):
    def run(**env):
        done = user(K3, "info matmul=1", LD_LIBRARY_PATH=str(built / "tcm"), **env)
        assert "matmul: right" in done.lines
        return [line for line in done.lines if line.startswith("tcm")]

    found, freed = "tcm: 8 blocks of 393216 bytes", "tcm block 2: freed"
    cpu_10 = {"SPACEMIT_PERFER_CORE_ID": "10", "SPACEMIT_DISABLE_TCM": "0"}
    assert run(**cpu_10) == [found, "tcm block 2: used by cpu 10", freed]
    assert run(TCM="busy", **cpu_10) == [found, freed]
    assert run(TCM="small") == ["tcm: none (its blocks are too small)"]
    assert run(SPACEMIT_DISABLE_TCM="") == ["tcm: none (SPACEMIT_DISABLE_TCM is set)"]


def test_the_documented_table_is_the_dispatch_table(user):
    """UPDATE_DOCS=1 rewrites it."""
    k1, k3 = (dict(re.findall(r"kernel (\w+): (.*)", user(m, "info").text)) for m in (K1, K3))
    table = "| Format | K1 | K3 |\n|---|---|---|\n"
    table += "".join(f"| {name} | {k1[name]} | {k3[name]} |\n" for name in k1)
    page = REPOSITORY / "docs/edgequant/spacemit.md"
    wanted = re.sub(r"\| Format \| K1 \| K3 \|\n(\|.*\n)*", table, page.read_text())
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(wanted)
    assert table in page.read_text()
