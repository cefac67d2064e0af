import os
import signal
import subprocess
from contextlib import ExitStack

import pytest

from crossdock.support import files, jobserver


@pytest.fixture
def jobs(tmp_path):
    with jobserver.serving(tmp_path / "a pipe") as server:
        yield server


def free(jobs):
    with ExitStack() as held:
        return sum(held.enter_context(jobs.spare_token()) for _ in range(jobserver.size() + 2))


def start(jobs, folder, code):
    gate = files.write_script(folder / "gate", jobs.script(folder))
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    return subprocess.Popen([gate, "sh", "-c", code], text=True, **options)


def test_a_script_holds_a_token_while_its_command_runs_and_gives_its_status(jobs, tmp_path):
    with start(jobs, tmp_path, "echo begun; read word; exit $word") as job:
        assert job.stdout.readline() == "begun\n"
        assert free(jobs) == jobserver.size() - 1
        job.communicate("7\n")
    assert job.returncode == 7
    jobs.take_back(tmp_path)
    assert free(jobs) == jobserver.size()


def test_a_script_waits_until_a_token_is_free(jobs, tmp_path):
    with ExitStack() as held:
        for _ in range(jobserver.size()):
            held.enter_context(jobs.token())
        job = start(jobs, tmp_path, "echo ran")
        with pytest.raises(subprocess.TimeoutExpired):
            job.wait(0.3)
    assert job.communicate()[0] == "ran\n"


def test_the_token_of_a_killed_job_comes_back(jobs, tmp_path):
    with start(jobs, tmp_path, "echo begun; read word") as job:
        job.stdout.readline()
        os.killpg(job.pid, signal.SIGKILL)
    assert free(jobs) == jobserver.size() - 1
    jobs.take_back(tmp_path)
    assert free(jobs) == jobserver.size()
