"""nox sessions made from a matrix: call `register` in a noxfile."""

import logging
from pathlib import Path

import nox

from crossdock import cli
from crossdock.matrix.loading import Entry, read_entries
from crossdock.matrix.problems import Problems
from crossdock.support.errors import InputError

_WHOLE_RELEASE = {
    "release": "Build, audit and run every row, and write the release.",
    "notes": "Write the release's notes again.",
    "merge": "Join parts from several machines: -- FOLDER...",
    "publish": "Publish HEAD's release: -- --github --index URL",
}
_PER_ROW = {"build": "Build and audit one row.", "smoke": "Run one row's built files."}


def register(matrix: str | Path = "matrix.yaml") -> None:
    """Add the stages, with `build(ID)` and `smoke(ID)` for each row. Arguments follow `--`."""
    path = Path(matrix)
    for stage, summary in _WHOLE_RELEASE.items():
        _add(path, stage, summary, [])
    entries = _entries(path)
    for stage, summary in _PER_ROW.items():
        _add(path, stage, summary, entries)


def _entries(path: Path) -> list[Entry]:
    # A broken matrix must not break other sessions. Ours report it when they run.
    try:
        _, entries = read_entries(path, Problems(path))
    except InputError:
        return []
    return list({entry.row.id: entry for entry in entries}.values())


def _add(path: Path, stage: str, summary: str, entries: list[Entry]) -> None:
    def run(session: nox.Session, entry: Entry | None = None) -> None:
        if entry and entry.disabled:
            session.skip(" ".join(filter(None, (entry.disabled.reason, entry.disabled.link))))
        only = ["--only", entry.row.id] if entry else []
        # nox shows every library's debug log, with each request and its body.
        own = logging.getLogger("nox")
        own.setLevel(own.getEffectiveLevel())
        logging.getLogger().setLevel(logging.WARNING)
        status = cli.invoke([stage, "--matrix", str(path), *only, *session.posargs], "nox")
        if status == 1:
            session.error(f"{stage} failed")
        if status:
            # nox would turn bad input and an interruption into status 1 as well.
            raise SystemExit(status)

    run.__doc__ = summary
    rows = [nox.param(entry, id=entry.row.id) for entry in entries]
    function = nox.parametrize("entry", rows)(run) if rows else run
    nox.session(name=stage, python=False, default=False)(function)
