"""`crossdock run --count`: two runs differ by the instructions between them."""

import pytest
from tests.support.compilers import compile_c
from tests.support.projects import CROSSDOCK, FIXTURES, shell

from crossdock.hardware.architectures import CPUS
from crossdock.systems import platform_of

# Three instructions a turn.
LOOPS = {
    "haswell": r"1: nop\n dec %0\n jnz 1b",
    "cortex-a53": r"1: nop\n subs %0,%0,1\n b.ne 1b",
    "rv64gc": r"1: nop\n addi %0,%0,-1\n bnez %0,1b",
}


def counts(cpu, *command, expect=0):
    output = shell(*CROSSDOCK, "run", "--count", "--cpu", cpu, "--", *command, expect=expect)
    pairs = (line.partition(": ") for line in output.splitlines())
    return {name: int(number) for name, _, number in pairs if number.isdecimal()}


@pytest.mark.parametrize("cpu", LOOPS)
def test_a_loop_is_counted_and_the_exit_status_kept(tmp_path, cpu):
    (tmp_path / "loop.c").write_text(
        "int main(int count, char **words) {\n"
        "    long turns = count * (words[1][0] - '0') * 10000L;\n"
        f'    __asm__ volatile("{LOOPS[cpu]}" : "+r"(turns) :: "cc");\n'
        "    return 5;\n}\n"
    )
    program = compile_c(platform_of(CPUS[cpu]).name, tmp_path / "loop", tmp_path / "loop.c")
    short, long = (counts(cpu, program, digit, expect=5)["instructions"] for digit in "14")
    # The C library's start-up reads the environment, which holds a temporary folder's random name.
    assert long - short == pytest.approx(3 * 60000, abs=200)


def test_a_matrix_instruction_counts_once_on_any_thread(tmp_path):
    program = compile_c("linux-riscv64", tmp_path / "board", FIXTURES / "vmadot/board.c")
    short, long = (
        counts("spacemit-x60", program, "thread=1", f"loop={turns}", "join")
        for turns in (1000, 9000)
    )
    assert (short["matrix-instructions"], long["matrix-instructions"]) == (2000, 18000)
    # Waiting for a thread takes a few instructions more or less.
    assert long["instructions"] - short["instructions"] == pytest.approx(4 * 8000, abs=200)


def test_the_host_cannot_be_counted():
    output = shell(*CROSSDOCK, "run", "--count", "--cpu", "host", "--", "python", expect=2)
    assert "needs an emulated CPU" in output
