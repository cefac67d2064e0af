"""Which of GitHub's runners build a row, and which run its files."""

from crossdock.matrix.model import Row
from crossdock.systems import PLATFORMS

_NONE = "none"


def build_runner(row: Row) -> str:
    system = PLATFORMS[row.platform or "any"]
    # cibuildwheel needs a machine of the system itself, where GitHub has one.
    is_free = row.builder == "cibuildwheel" and "runner" not in row.model_fields_set
    return (is_free and system.native_runner) or row.runner


def native_runners(row: Row) -> list[str]:
    """Those that run its files after the build's own job has done what it can."""
    if (row.native_runner or "").lower() == _NONE:
        return []
    system = PLATFORMS[row.platform or "any"]
    usual = [part.native_runner for part in system.parts if set(row.artifacts) - {"sdist"}]
    first, *others = dict.fromkeys(usual or [""])
    own = [name for name in (first, *others) if name not in ("", build_runner(row))]
    return list(dict.fromkeys([row.native_runner, *others])) if row.native_runner else own
