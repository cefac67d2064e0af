"""Writing the files that a project lacks."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from cibuildwheel.environment import EnvironmentParseError
from cibuildwheel.errors import FatalError

from crossdock.init import starter
from crossdock.init.origin import own_requirement
from crossdock.init.report import Report
from crossdock.init.rows import archive_rows
from crossdock.init.survey import Survey, survey
from crossdock.init.wheel_rows import WheelRows
from crossdock.render.workflow import Workflow, workflow_path
from crossdock.support.errors import InputError


def write_files(root: Path, source: str | None) -> Iterator[str]:
    """Gives a line about each file, and what to do next."""
    if source and not re.fullmatch(r"[\w+]+://[^\s'\"]+", source):
        raise InputError(f"--from {source} is not a URL such as git+https://HOST/crossdock@COMMIT")
    if source and re.search(r"https?://[^/]*@", source):
        raise InputError("--from holds credentials, which would be committed; leave them out")
    project, report = survey(root), Report()
    requirement = f"crossdock @ {source}" if source else own_requirement()
    texts: dict[str, Callable[[], str]] = {
        "matrix.yaml": lambda: _matrix(project, report, requirement),
        "noxfile.py": lambda: starter.noxfile(requirement),
    }
    for name, make in texts.items():
        path = root / name
        if os.path.lexists(path):
            yield f"kept {name}, which is there already"
            if name == "noxfile.py" and b"crossdock" not in path.read_bytes():
                yield f"  to get the release sessions, add to it:\n{make()}"
        else:
            text = make()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            yield f"wrote {name}"
    yield _write_workflow(root)
    yield from report.lines()
    if "file://" in requirement:
        yield "CI cannot reach this machine's copy of crossdock; --from pins a git or wheel URL."
    yield "Next: commit them, and run `crossdock release`."


def _matrix(project: Survey, report: Report, requirement: str) -> str:
    try:
        rows = (
            WheelRows(project, report).rows() if project.python else archive_rows(project, report)
        )
    except EnvironmentParseError:
        raise InputError("cibuildwheel's environment is not a list of NAME=VALUE") from None
    # cibuildwheel's reader does not check the types of its tables.
    except (
        FatalError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        ExceptionGroup,
    ) as error:
        cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        raise InputError(f"cannot take over the settings in {project.tree.root}: {cause}") from None
    return starter.matrix(project, rows, report, requirement)


def _write_workflow(root: Path) -> str:
    path = workflow_path(root)
    name = os.path.relpath(path, root)
    if os.path.lexists(path):
        is_ours = path.is_file() and b"crossdock" in path.read_bytes()
        advice = "\n  to get crossdock's own, rename that file and run `crossdock workflow`"
        return f"kept {name}, which is there already{'' if is_ours else advice}"
    try:
        Workflow.for_matrix(root / "matrix.yaml").write()
    except InputError as error:
        return f"did not write {name}: {error}\n  then run `crossdock workflow`"
    return f"wrote {name}"
