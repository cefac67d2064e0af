"""Which builds this machine can do, and what to use for the others."""

from collections import defaultdict
from collections.abc import Sequence

from crossdock.build.backends import cibuildwheel
from crossdock.build.rows import Build, RowPlan
from crossdock.support import activity
from crossdock.support.errors import InputError
from crossdock.systems import host_platform

WHAT_WORKS = (
    "Here, `init`, `plan` and `workflow` work, `smoke` runs this machine's files, and `release` "
    "builds the rows with 'builder: cibuildwheel' that need it. For all else use Linux: the "
    "workflow, WSL on Windows, or a virtual machine or container on a Mac."
)


def _obstacle(plan: RowPlan, is_named: bool) -> str | None:
    row, system = plan.row, plan.system
    if row.builder != "cibuildwheel":
        return None if host_platform().can_build else "crossdock's own builds need Linux"
    # These need large downloads, and crossdock cannot run what they make.
    is_foreign = not system.has_toolchain or any(python.is_pypy for python in plan.pythons)
    if is_foreign and "runner" in row.model_fields_set and not is_named:
        return "it names its 'runner'; to build it here, name it in --only"
    return cibuildwheel.obstacle(system)


def for_this_machine(builds: Sequence[Build], are_named: bool) -> list[Build]:
    """The others are left to the workflow, unless they `are_named` by the user."""
    rows = defaultdict(list)
    for row in dict.fromkeys(build.plan for build in builds):
        rows[_obstacle(row, are_named)].append(row.id)
    own, host = set(rows.pop(None, [])), host_platform()
    lines = [f"{', '.join(names)}: {reason}" for reason, names in rows.items()]
    if lines and (are_named or not own):
        advice = "The workflow builds each row on its own runner." if host.can_build else WHAT_WORKS
        raise InputError(
            "\n".join([f"this machine is {host.name}, and cannot build", *lines, advice])
        )
    for line in lines:
        activity.step(f"left to the workflow: {line}")
    return [build for build in builds if build.plan.id in own]
