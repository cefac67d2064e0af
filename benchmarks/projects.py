"""Throw-away projects that have a workflow, made with the tests' helpers."""

from collections.abc import Iterable
from pathlib import Path

from tests.support import modules
from tests.support.projects import Project


def with_one_module(root: Path) -> Project:
    """A setuptools project of one C file."""
    project = modules.empty_project(root)
    project.git("config", "user.name", "Benchmark")
    project.git("config", "user.email", "benchmark@example.org")
    pyproject = modules.PROJECT % ("setuptools", "setuptools.build_meta")
    module = '[[tool.setuptools.ext-modules]]\nname = "demo"\nsources = ["demo.c"]\n'
    project.write("pyproject.toml", pyproject + module)
    project.write("demo.c", modules.MODULE % {"name": "demo", "code": ""})
    return project


def commit_with_workflow(project: Project, rows: Iterable[str], ci: str = "") -> None:
    """`rows` make wheels, and `ci` holds further settings."""
    settings = f"ci: {{crossdock: ./tools, {ci}}}\ndefaults: {{artifacts: wheel}}"
    project.write("matrix.yaml", f"name: demo\n{settings}\ngroups:\n  - name: All\n    targets:\n")
    project.set_rows(*rows)
    project.write("noxfile.py", "from crossdock import sessions\n\nsessions.register()\n")
    project.write(".gitignore", "dist\n__pycache__\n")
    project.crossdock("workflow")
    project.commit()
