"""Throw-away projects, and crossdock run on them as a user would."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
FIXTURES = REPOSITORY / "tests/fixtures"
CROSSDOCK = (sys.executable, "-m", "crossdock")


def slow(*values):
    """A case of a parametrized test that only `nox -s slow` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)


def shell(*command, cwd=None, env=None, expect=0):
    """The command's output, both streams together. `expect=None` takes any exit status."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert expect in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}"
    return done.stdout


@dataclass
class Project:
    root: Path

    @classmethod
    def create(cls, root, fixture="summer", history=True):
        shutil.copytree(FIXTURES / fixture, root)
        project = cls(root)
        if history:
            project.git("init", "--initial-branch=main")
            project.commit("Start")
        return project

    def git(self, *arguments):
        return shell("git", *arguments, cwd=self.root).strip()

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def set_rows(self, *rows):
        """Keep the matrix's defaults, and give it these rows."""
        head = (self.root / "matrix.yaml").read_text().partition("    targets:\n")[0]
        self.write("matrix.yaml", head + "    targets:\n" + "".join(f"      - {r}\n" for r in rows))

    def crossdock(self, *arguments, expect=0, env=None):
        output = shell(*CROSSDOCK, *arguments, cwd=self.root, env=env, expect=expect)
        assert "a bug in crossdock" not in output
        assert "crossdock/cli/" not in output, "a traceback"
        assert "nanobind: leaked" not in output
        return output

    def start(self, *arguments, env=None):
        return subprocess.Popen(
            [*CROSSDOCK, *arguments],
            cwd=self.root,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell starts background jobs, and so perhaps these tests, with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def manifest(self, tag="b1"):
        return json.loads((self.root / "dist" / tag / "manifest.json").read_text())


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def copy_of_the_repository(root):
    shutil.copytree(REPOSITORY / "native", root / "native", ignore=shutil.ignore_patterns("build"))
    shutil.copytree(REPOSITORY / "src/crossdock", root / "src/crossdock")
    shutil.copytree(REPOSITORY / "packaging", root / "packaging")
    for name in ("matrix.yaml", "pyproject.toml", ".gitignore"):
        shutil.copy(REPOSITORY / name, root)
    return Project(root)
