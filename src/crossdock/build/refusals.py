"""Why a row can never be built. `plan` asks the very values that the build would use."""

from collections.abc import Iterator
from pathlib import Path

from crossdock.build import backends, toolchain_choice
from crossdock.build.rows import RowPlan
from crossdock.python.spec import PYPYS, PYTHONS


def refusals(plan: RowPlan, root: Path) -> Iterator[tuple[str, str]]:
    """Each is the setting to blame, and the cause with its cure."""
    yield from toolchain_choice.refusals(plan.row, plan.system, root)
    if plan.row.is_cross_built and not plan.system.has_toolchain:
        yield (
            "platform",
            f"only cibuildwheel builds {plan.system.name}; add 'builder: cibuildwheel'",
        )
        return
    if plan.wheels and plan.row.builder != "cibuildwheel" and len(plan.system.wheel_variants) > 1:
        cure = "set 'artifacts: archive', or 'builder: cibuildwheel'"
        yield "artifacts", f"crossdock makes an archive for {plan.system.name}, no wheel; {cure}"
        return
    used = dict.fromkeys(backends.backend_for(build, root) for build in plan.builds)
    for backend in used:
        yield from backend.refusals(plan, root / plan.row.source)
    is_compiled = plan.row.is_cross_built and not plan.system.is_portable
    for setting, takers in backends.TAKEN_BY.items():
        if (
            is_compiled
            and (plan.wheels or plan.archive)
            and getattr(plan.row, setting)
            and takers.isdisjoint(used)
        ):
            cure = "use 'env' or 'config-settings'" if setting == "defines" else "use 'smoke'"
            yield setting, f"'{setting}' has no effect, as CMake does not build '{plan.id}'; {cure}"
    source = root / plan.row.source
    named = {"license": plan.row.license, "smoke": plan.row.smoke.sources if plan.wheels else ()}
    for setting, names in named.items():
        for name in (name for name in names if not (source / name).exists()):
            yield setting, f"there is no {source / name}; correct the path, or remove it"
    for python in plan.pythons if plan.wheels else ():
        assert plan.project
        if not plan.project.supports(python.version):
            wanted = f"the project requires {plan.project.requires_python}"
            advice = "set 'python' to a version that it takes"
            yield "python", f"'{plan.id}' is for Python {python}, but {wanted}; {advice}"
        elif python in PYPYS.values():
            if plan.row.is_cross_built:
                yield (
                    "python",
                    f"only cibuildwheel builds for {python}; add 'builder: cibuildwheel'",
                )
        elif python not in PYTHONS.values():
            yield (
                "python",
                f"crossdock has no Python {python}; choose from {', '.join(PYTHONS | PYPYS)}",
            )
