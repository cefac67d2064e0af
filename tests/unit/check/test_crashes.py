from pathlib import Path

import pytest

from crossdock.check.crashes import signal_in
from crossdock.check.loading import Step, command_that_failed
from crossdock.support.errors import CommandError


@pytest.mark.parametrize(
    ("status", "output", "name"),
    [
        (-4, "", "SIGILL"),
        (139, "", "SIGSEGV"),
        (1, "Fatal Python error: Aborted\n", "SIGABRT"),
        (1, "qemu: uncaught target signal 7 (Bus error) - core dumped\n", "SIGBUS"),
        (1, "Segmentation fault (core dumped)\n", "SIGSEGV"),
        (1, "Command 'x' died with <Signals.SIGFPE: 8>.\n", "SIGFPE"),
        (1, "E   assert -11 == 0\n", "SIGSEGV"),
        (1, "E   assert 3 == 4\n", None),
        (1, "Aborted the upload\n", None),
        (-9, "Segmentation fault\n", None),  # timed out, and would again
    ],
)
def test_only_a_crash_is_run_again(status, output, name):
    assert signal_in(CommandError("", output, status)) == name


@pytest.mark.parametrize(
    ("last", "code"),
    [
        ("a", "'import a'"),
        ("the entry point b", "'from a.cli import main'"),
        ("a/libc.so", 'ctypes.CDLL(sysconfig.get_path("platlib") + "/a/libc.so")\''),
    ],
)
def test_a_failed_import_has_a_command_of_its_own(last, code):
    steps = [
        Step("a", "a"),
        Step("the entry point b", "a.cli:main"),
        Step("a/libc.so", path="/site/a/libc.so"),
    ]
    output = f"loading a\nloading {last}\nloading its own tables\n"
    assert command_that_failed(steps, output, Path("/site")).endswith(code)
