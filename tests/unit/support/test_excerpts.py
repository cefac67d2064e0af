import pytest

from crossdock.support.excerpts import excerpt

PROBE = "probe.c:1:10: fatal error: 'sys/event.h' file not found\n1 error generated.\n"
REAL = "a.c:3:5: error: use of undeclared identifier 'x'\n    3 |     x;\n      |     ^"
WARNING = "a.c:9:1: warning: unused label 'error' [-Wunused-label]\n    9 | error:\n      | ^\n"
RAISED = """Traceback (most recent call last):
  File "a.py", line 1
    a()
  File "b.py", line 2
    b()
"""


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"{PROBE}building 'a' extension\n{WARNING}{REAL}\n1 error generated.\n", REAL),
        (f"{PROBE}FAILED: a.o\ncc -c a.c\n{REAL}\n[2/9] Building b.o\n", REAL),
        (f"{REAL}\n{RAISED}subprocess.CalledProcessError: Command 'make'\n", REAL),
        (
            f"{PROBE}{RAISED}OSError: no libfoo\n",
            '  File "b.py", line 2\n    b()\nOSError: no libfoo',
        ),
        (f"{RAISED}KeyError: 'optional'\nbuilding 'a' extension\n{REAL}\n", REAL),
        ("Compiling a\nerror[E0425]: cannot find value\n", "error[E0425]: cannot find value"),
        (f"{PROBE}FAILED: a\nsh a.sh\nperl: not found\nninja: build stopped\n", "perl: not found"),
        ("1\n2\n3\n4\n5\n6\n7\n", "2\n3\n4\n5\n6\n7"),
    ],
)
def test_the_first_real_error_is_quoted(output, expected):
    assert excerpt(output) == expected
