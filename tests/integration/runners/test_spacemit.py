"""The SpacemiT CPU models, driven by a program that holds real instruction words."""

import re
import shutil

import numpy as np
import pytest
from tests.support.compilers import compile_c
from tests.support.projects import CROSSDOCK, FIXTURES, Project, shell

from crossdock.check import counters
from crossdock.hardware.architectures import CPUS
from crossdock.python.target_root import target_root
from crossdock.runners.selection import runner_for
from crossdock.runners.simulators.ime import board_root
from crossdock.support import process
from crossdock.systems import PLATFORMS

RISCV = PLATFORMS["linux-riscv64"]
X60, A100 = "spacemit-x60", "spacemit-a100"
ONTO_MATRIX_CORES = {X60: "pin=f", A100: "move"}
VLENB = {X60: 32, A100: 128}
VMADOT = "run=E210312B"  # vmadot v2, v0, v1
SIGILL = -4


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    output = tmp_path_factory.mktemp("vmadot") / "board"
    return compile_c(RISCV.name, output, FIXTURES / "vmadot/board.c")


@pytest.fixture
def board(program, tmp_path):
    """Runs steps on a model, and gives the output and the counters that are not zero."""

    def run(model, *steps, expect=0, env=None):
        counts = tmp_path / "counts"
        shutil.rmtree(counts, ignore_errors=True)
        counts.mkdir()
        start = runner_for(CPUS[model], RISCV, target_root(RISCV)).command(program)
        env = counters.environment(counts) | (env or {})
        output = shell(*start, *steps, cwd=tmp_path, env=env, expect=expect)
        return output, {k: v for k, v in counters.read(counts, CPUS[model].counters).items() if v}

    return run


def after(board, folder, model, registers, words):
    """The 32 registers after each of `words` has run on `registers`."""
    (folder / "before").write_bytes(registers.tobytes())
    steps = [step for word in words for step in ("load=before", f"run={word:x}", "save=after")]
    board(model, ONTO_MATRIX_CORES[model], *steps)
    return np.fromfile(folder / "after", np.uint8).reshape(len(words), 32, -1)


def encode(form, signs, vd, vs1, vs2, slide=0):
    sliding = (slide - 1) << 14 if slide else 0
    return form << 25 | vs2 << 20 | vs1 << 15 | sliding | signs << 12 | vd << 7 | 0x2B


def elements(data, bits, signed, rows):
    values = data.astype(np.int64).reshape(-1, 1) >> np.arange(0, 8, bits) & (2**bits - 1)
    return (values - signed * (values >> (bits - 1) << bits)).reshape(rows, -1)


@pytest.mark.parametrize(
    ("model", "form", "expected"),
    [
        (X60, 0x71, [250640, -242928, -15600, 15120]),
        (A100, 0x71, [501280, -485856, -31200, 30240]),
        (A100, 0x61, [1952, -1888, -96, 160]),
    ],
)
def test_each_sign_variant_gives_its_known_answer(board, tmp_path, model, form, expected):
    registers = np.zeros((32, VLENB[model]), np.uint8)
    registers[0], registers[1] = 0xF1, 0x82
    words = [encode(form, signs, 2, 0, 1) for signs in range(4)]
    results = after(board, tmp_path, model, registers, words)
    assert [set(r[2:4].view(np.int32).flat) for r in results] == [{n} for n in expected]


@pytest.mark.parametrize("model", [X60, A100])
def test_random_operands_agree_with_numpy_and_nothing_else_changes(board, tmp_path, model):
    random = np.random.default_rng(7)
    size, side = VLENB[model], 4 if model == X60 else 8
    registers = random.integers(0, 256, (32, size), np.uint8)
    forms = [(0x71, 0), (0x73, 1), (0x73, 2), (0x73, 3)] + [(0x61, 0)] * (model == A100)
    words, expected = [], []
    for form, slide in forms:
        for signs in range(4):
            vd, vs1, vs2 = 2 * random.permutation(16)[:3] + [0, not slide and signs % 2, signs // 2]
            bits = 4 if form == 0x61 else 8
            left = registers.ravel()[vs1 * size + slide * size // side :][:size]
            a = elements(left, bits, signs >> 1, side)
            b = elements(registers[vs2], bits, signs & 1, side)
            expected.append(registers.copy())
            expected[-1][vd : vd + 2].view(np.int32)[:] += (a @ b.T).reshape(2, -1).astype(np.int32)
            words.append(encode(form, signs, vd, vs1, vs2, slide))
    np.testing.assert_array_equal(after(board, tmp_path, model, registers, words), expected)


@pytest.mark.parametrize(
    ("model", "steps", "cause"),
    [
        (X60, "run=E21031AB", "vd must be even"),
        (X60, "run=E210302B", "vd overlaps a source"),
        (X60, "run=E230312B", "vd overlaps a source"),
        (X60, "run=C210312B", "int4 needs an A100"),
        (X60, f"vl=31 {VMADOT}", "vl must be VLMAX"),
        (X60, f"vtype=C1 {VMADOT}", "LMUL must be 1"),
        (X60, f"vtype=D0 {VMADOT}", "SEW must be 8"),
        (X60, "run=E210312B,E21031AB", "e21031ab"),
        (X60, f"pin=f0 {VMADOT}", "not on a matrix core"),
        (X60, f"thread=10 {VMADOT} join", "not on a matrix core"),
        (A100, "run=F081282B", "not modelled"),
        (A100, "run=9E62412B", "not modelled"),
        (A100, "run=6652112B", "not modelled"),
    ],
)
def test_an_illegal_use_is_rejected_with_its_cause(board, model, steps, cause):
    output, counts = board(model, ONTO_MATRIX_CORES[model], *steps.split(), expect=SIGILL)
    assert cause in output
    assert counts["rejected-matrix-instructions"] == 1


def test_a_core_has_only_its_own_extensions(board):
    vandn = "run=06110157"  # Zvbb
    assert "ran" in board(A100, vandn)[0]
    assert board(X60, vandn, expect=SIGILL)[1] == {}
    board("rvv-256", VMADOT, expect=SIGILL)


@pytest.mark.parametrize("model", [X60, A100])
def test_agnostic_lanes_are_poisoned(board, tmp_path, model):
    board(model, "vl=1", "run=5E003057", "save=after")  # vmv.v.i v0, 0
    assert (tmp_path / "after").read_bytes()[:3] == b"\x00\xff\xff"


def test_the_k1_has_eight_cores_and_threads_inherit_theirs(board):
    steps = "show pin=6 thread show pin=80 show join fork show join"
    output, _ = board(X60, *steps.split())
    masks = re.findall(r"cpus: (.*)", output)
    assert masks == ["ff of 8, on 0", "6 of 8, on 1", "80 of 8, on 7", "6 of 8, on 1"]
    assert board(X60, "pin=100", "move")[0].splitlines() == [
        "pin: Invalid argument",
        "move: No such file or directory",
    ]


def test_an_unpinned_thread_runs_on_the_k1_and_is_counted_apart(board):
    output, counts = board(X60, VMADOT, VMADOT, "pin=3", VMADOT)
    assert output.count("not pinned") == 1
    assert counts == {"matrix-instructions": 3, "unpinned-matrix-instructions": 2}


def test_a_k3_thread_must_be_moved_and_only_that_one_is(board):
    steps = f"catch pin=100 thread move {VMADOT} pin=1 show join show {VMADOT}"
    output, counts = board(A100, *steps.split())
    assert [line for line in output.splitlines() if "crossdock" not in line] == [
        *("pin: Invalid argument", "move: ok", "ran", "pin: Invalid argument"),
        *("cpus: ff00 of 16, on 8", "cpus: ff of 16, on 0", "recovered"),
    ]
    assert counts == {"matrix-instructions": 1, "rejected-matrix-instructions": 1}
    assert "ran" in board(A100, "stdio-move", VMADOT)[0]


def test_a_move_after_vector_work_is_counted(board):
    assert board(A100, "run=13", "move")[1] == {"late-moves": 1}
    assert board(A100, "run=13", "thread", "move", "join")[1] == {}


def test_a_cpuset_limits_the_cores(board):
    output, _ = board(X60, "show", "pin=f", env={"CROSSDOCK_CPUSET": "f0"})
    assert output.splitlines() == ["cpus: f0 of 8, on 4", "pin: Invalid argument"]
    assert "move: Invalid argument" in board(A100, "move", env={"CROSSDOCK_CPUSET": "ff"})[0]


def test_the_program_keeps_its_own_signal_handling_and_children_count(board):
    steps = f"pin=1 catch block {VMADOT} run=0 fork {VMADOT} join"
    output, counts = board(X60, *steps.split())
    assert output.split() == ["pin:", "ok", "ran", "recovered", "ran"]
    assert counts == {"matrix-instructions": 2}


@pytest.mark.parametrize(("model", "names"), [(X60, "X60 " * 8), (A100, "X100 " * 8 + "A100 " * 8)])
def test_python_and_its_children_see_the_board(model, names):
    child = "import os; print(os.cpu_count(), open('/proc/cpuinfo').read())"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    output = shell(*CROSSDOCK, "run", "--cpu", model, "--", "python", "-c", parent)
    assert output.startswith(f"{len(names.split())} processor")
    assert re.findall(r"Spacemit\(R\) (\w+)", output) == names.split()


def test_a_wrong_emulation_fails_its_own_check(program, tmp_path, monkeypatch):
    sources = [shutil.copy(path, tmp_path) for path in board_root.SOURCES]
    matrix = tmp_path / "matrix.c"
    matrix.write_text(matrix.read_text().replace("c[i * side + j]", "c[j * side + i]"))
    monkeypatch.setattr(board_root, "SOURCES", [tmp_path / path for path in sources])
    root = board_root.board_root(X60, target_root(RISCV).path)
    start = runner_for(CPUS[X60], RISCV, target_root(RISCV)).command(program)
    start[start.index("-L") + 1] = root
    assert "fails its own check" in process.run(start, check=False).output


def test_a_row_requires_and_forbids_counts(tmp_path):
    project = Project.create(tmp_path / "vmadot", "vmadot")
    rules = "must-count: matrix-instructions, must-not-count: unpinned-matrix-instructions"
    steps = {"pinned": f"pin=f {VMADOT}", "idle": "show", "unpinned": VMADOT}
    project.set_rows(
        *(
            f"{{id: {name}, smoke: {{cpus: {X60}, archive: bin/board catch {words}, {rules}}}}}"
            for name, words in steps.items()
        )
    )
    project.commit()
    project.crossdock("release", expect=1)
    rows = project.manifest("b2")["targets"]
    assert rows["pinned"]["verified"] == "simulated"
    assert [c.get("counts", {}).get("matrix-instructions") for c in rows["pinned"]["checks"]] == [
        None,
        1,
    ]
    assert "requires matrix-instructions, but the simulator counted none" in rows["idle"]["reason"]
    assert "forbids unpinned-matrix-instructions" in rows["unpinned"]["reason"]

    project.set_rows(f"{{id: nowhere, smoke: {{archive: bin/board, {rules}}}}}")
    assert "no CPU here counts matrix-instructions" in project.crossdock("plan", expect=2)
