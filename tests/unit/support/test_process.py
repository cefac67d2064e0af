import time
from pathlib import Path

import pytest

from crossdock.support import activity, process
from crossdock.support.errors import CommandError, ToolError


def has_ended(pid):
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return True
        except OSError:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(("ending", "outcome"), [("wait", "timed out after 2 s"), ("", "status 0")])
def test_no_child_outlives_its_command(ending, outcome):
    done = process.run(["sh", "-c", f"sleep 600 & echo $!; {ending}"], timeout=2, check=False)
    assert outcome in done.outcome
    assert has_ended(int(done.output))


def test_a_failure_quotes_its_first_error_and_hides_credentials(tmp_path):
    script = "echo fine; echo 'error: https://me:hunter2@example.org/x'; seq 100; exit 3"
    with activity.reporting(print, tmp_path / "log"), pytest.raises(CommandError) as caught:
        process.run(["sh", "-c", script])
    assert str(caught.value).startswith("sh exited with status 3\nerror: https://***@example.org/x")
    assert "hunter2" not in (tmp_path / "log").read_text()


def test_a_missing_program_is_named():
    with pytest.raises(ToolError, match="cannot start no-such-program"):
        process.run(["no-such-program"])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://me:a/b@example.org/x", "https://***@example.org/x"),
        ("https://example.org:8080/tool@v1", "https://example.org:8080/tool@v1"),
        ("file:///builds/row@3.13", "file:///builds/row@3.13"),
    ],
)
def test_a_login_is_hidden_even_if_it_holds_a_slash(text, shown):
    assert activity.redact(text) == shown
