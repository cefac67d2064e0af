"""The rows for wheels that a project builds and that only cibuildwheel can: PyPy's, and so on."""

from collections.abc import Collection

from crossdock.build.backends.cibuildwheel import identifiers
from crossdock.init.report import Report
from crossdock.init.rows import Settings, bare_row
from crossdock.python.spec import PYPYS, PYTHONS
from crossdock.systems.base import System

_ARM_RUNNER, _OTHER_RUNNER = "ubuntu-24.04-arm", "ubuntu-24.04"


def row_for(system: System, built: Collection[str], report: Report) -> Settings | None:
    """`built` has cibuildwheel's name for each of the project's wheels."""
    kinds = (PYPYS if system.builds_modules else PYTHONS).values()
    pythons = [p for p in kinds if any(name in built for name in identifiers(system, p))]
    if not pythons:
        return None
    row = bare_row(system) | {"builder": "cibuildwheel", "python": list(map(str, pythons))}
    if system.builds_modules:
        row |= {"id": f"{system.name}-pypy", "label": f"{row['label']}, PyPy"}
    if not system.native_runner:
        row["runner"] = _ARM_RUNNER if system.arch.name == "arm64" else _OTHER_RUNNER
    report.choose("`builder: cibuildwheel` for PyPy, Pyodide and iOS, where the project has them.")
    if not (system.builds_modules and system.native_runner):
        report.choose("`allow-not-run` where only cibuildwheel can test the wheels.")
        row["smoke"] = {"allow-not-run": True}
    return row
