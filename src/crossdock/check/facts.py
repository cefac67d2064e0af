"""What an artifact says about itself, in lines of the form `name: value`."""

from collections.abc import Iterable, Sequence

from crossdock.manifest import Check


def stated(names: Iterable[str], outputs: Iterable[str]) -> dict[str, str]:
    lines = [" ".join(line.split()) for output in outputs for line in output.splitlines()]
    return {
        name: line.removeprefix(f"{name}: ")
        for name in names
        for line in lines
        if line.startswith(f"{name}: ")
    }


def requiring(names: Iterable[str], checks: Sequence[Check]) -> list[Check]:
    """`checks`, the last of them failed if no CPU stated one of the facts."""
    missing = [name for name in names if not any(name in (c.facts or {}) for c in checks)]
    if not (missing and checks and all(check.passed for check in checks)):
        return list(checks)
    error = f"no command printed a line '{missing[0]}: ...' on any CPU; correct smoke.facts"
    return [*checks[:-1], checks[-1].model_copy(update={"passed": False, "error": error})]
