"""A crash on a foreign target: its summary, its symbols, and the shell that repeats it."""

import re
import shlex
import subprocess
import tarfile

import pytest
from tests.support.projects import CROSSDOCK, Project, shell

from crossdock.formats.binary import read

FRAMES = r"""    #0 store at src/poke.c:2
    #1 poke at src/poke.c:8
    #2 relay at build/\w+/relay.c:4
"""


@pytest.fixture(scope="module")
def crashed(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("debugging") / "it crashes", "crasher")
    project.crossdock("build")
    output = project.crossdock("release", expect=1)
    assert output.count("build: unchanged, so taken from the cache") == 2
    return project, output


def failure_of(row, output):
    return output.partition(f"\n{row} failed:\n")[2].partition("\n\n")[0] + "\n"


def typed(project, arguments, keys):
    done = subprocess.run(
        [*CROSSDOCK, *arguments], cwd=project.root, input=keys, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_a_crash_in_a_child_has_a_signal_a_cpu_and_a_backtrace(crashed):
    text = failure_of("riscv64", crashed[1])
    assert "`python -m crasher child` exited with status 1" in text
    assert re.search(rf"  crash:  SIGSEGV on rv64gc \(.*\)\n{FRAMES}  log: ", text)
    assert text.endswith(
        "  debug:  crossdock shell riscv64 --cpu rv64gc --gdb -- python -m crasher child\n"
        "  repeat: crossdock release --only riscv64\n"
    )


def test_so_has_one_on_the_host_cpu(crashed):
    text = failure_of("x64", crashed[1])
    assert re.search(rf"SIGSEGV on host \(.*\)\n{FRAMES}    #3 main at src/main.c:6\n", text)


def test_the_run_under_gdb_changes_no_check(crashed):
    checks = crashed[0].manifest("b1.partial")["targets"]["x64"]["checks"]
    assert [(c["cpu"], c["passed"], "crash" in c) for c in checks] == [
        ("x86-64", True, False),
        ("host", False, True),
    ]


def test_the_printed_command_stops_gdb_at_the_line(crashed):
    project, output = crashed
    command = shlex.split(re.search("debug: +crossdock (.*)", failure_of("x64", output))[1])
    assert "2\t    *place = 1;" in typed(project, command, "continue\n")


def test_gdb_finds_generated_sources_too_through_qemu(crashed):
    command = ["shell", "riscv64", "--gdb", "--", "bin/crasher", "now"]
    printed = typed(crashed[0], command, "continue\nup 2\n")
    assert "2\t    *place = 1;" in printed
    assert "4\t    return poke(is_fatal) + 1;" in printed
    assert re.search(r"Remote debugging using /\S+\n", printed)


def test_the_shell_has_the_wheel_and_none_of_the_users_variables(crashed, monkeypatch):
    monkeypatch.setenv("MINE", "leaked")
    keys = "python -c 'import crasher, os; print(os.uname().machine)'; echo \"[$MINE]\"\n"
    printed = typed(crashed[0], ["shell", "riscv64"], keys)
    assert "riscv64\n[]\n" in printed
    assert "The row's commands:\n  python -m crasher child\n" in printed


def test_a_command_gives_its_status(crashed):
    project, command = crashed[0], ("shell", "riscv64", "--cpu", "rvv-256", "--", "bin/crasher")
    assert project.crossdock(*command).endswith(": 3\n")
    project.crossdock(*command, "now", expect=139)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("riscv46", "did you mean 'riscv64'?"),
        ("riscv64 --cpu haswell", "riscv64 cannot run on haswell; choose from rv64gc"),
        ("riscv64 --python 3.9", "--python names 3.9, but these rows have"),
        ("x64 -- bin/other", "is not a program of the archive, which has bin/crasher"),
        ("x64 --out elsewhere", "run `crossdock build --only x64`"),
    ],
)
def test_bad_input_is_refused(crashed, arguments, message):
    assert message in crashed[0].crossdock("shell", *arguments.split(), expect=2)


def test_shipped_files_are_stripped_and_the_asset_has_their_symbols(crashed, tmp_path):
    folder = crashed[0].root / "dist/b1"
    for kind in ("bin", "debug"):
        with tarfile.open(folder / f"crasher-b1-{kind}-riscv64.tar.gz") as tar:
            tar.extractall(tmp_path)
    assert b".debug_" not in (tmp_path / "crasher-b1/lib/libpoke_static.a").read_bytes()
    for name in ("bin/crasher", "lib/libpoke.so"):
        binary = read(tmp_path / "crasher-b1" / name)
        assert not re.search(rb"\.debug_|\.symtab", binary.path.read_bytes())
        symbols = tmp_path / ".build-id" / binary.build_id[:2] / f"{binary.build_id[2:]}.debug"
        assert b".debug_line" in symbols.read_bytes()
    assert not list(tmp_path.rglob("*.c"))
    assert "crasher-b1-debug-riscv64.tar.gz" in crashed[0].crossdock("plan")


def test_a_random_folder_in_the_symbols_does_not_reach_the_shipped_bytes(crashed, tmp_path):
    other = Project(tmp_path / "other")
    shell("git", "clone", "--quiet", crashed[0].root, other.root)
    other.crossdock("build", "--only", "x64", "--no-cache")
    first, second = (
        {file["kind"]: file["sha256"] for file in project.manifest()["targets"]["x64"]["files"]}
        for project in (crashed[0], other)
    )
    assert first["archive"] == second["archive"]
    assert first["symbols"] != second["symbols"]
