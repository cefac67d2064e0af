"""How a file was tested, in the plain words that the page and the notes share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from crossdock.hardware.architectures import CPUS
from crossdock.manifest import Asset, Check, TargetResult
from crossdock.render.phrases import series

_MOST_NAMED = 3


@dataclass(frozen=True, order=True)
class Verdict:
    rank: int
    word: str  # for a cell of the grid
    headline: str
    tone: str  # good, caution or bad


_HARDWARE = Verdict(0, "hardware", "Tested on real hardware", "good")
_EMULATOR = Verdict(1, "emulator", "Tested in an emulator, not on real hardware", "good")
_WINE = Verdict(2, "Wine", "Tested under Wine, not on Windows", "good")
_BOTH = Verdict(3, "mixed", "Tested partly on real hardware, partly in a simulator", "caution")
_SIMULATOR = Verdict(4, "simulator", "Tested in a simulator, not on real hardware", "caution")
_PARTLY = Verdict(5, "partly", "Only partly tested", "caution")
_LINKED = Verdict(6, "linked", "Tested only by linking it with Xcode", "caution")
UNTESTED = Verdict(7, "untested", "Built, but not tested", "caution")
_FAILED = Verdict(8, "FAILED", "Failed a test", "bad")

_ON_HARDWARE = "on real hardware"
_PLACES = {
    "qemu": "in the QEMU emulator",
    "spacemit-qemu": "in SpacemiT's emulator",
    "wine": "under Wine on Linux",
    "phone": "on a simulated phone",
    "ime": "on a simulated board",
}


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    headline: str
    ran: str  # a sentence on what ran, and where
    gap: str  # one on what did not


def checks_by_file(target: TargetResult) -> dict[str, list[Check]]:
    found = defaultdict(list)
    for check in target.checks:
        found[check.file].append(check)
    return found


def verdict(asset: Asset, checks: Sequence[Check]) -> Verdict | None:
    """None for a file with nothing to run. An sdist has that of a wheel built from it."""
    if not all(check.passed for check in checks):
        return _FAILED
    ran = runs(checks)
    level = asset.verified or next((check.how for check in ran), None)
    if level == "not-run":
        return _PARTLY if ran else _LINKED if checks else UNTESTED
    if level == "simulated":
        return _BOTH if any(check.how == "native" for check in ran) else _SIMULATOR
    if level == "emulated":
        return _WINE if _PLACES["wine"] in map(_place, ran) else _EMULATOR
    return _HARDWARE if level else None


def evidence(asset: Asset, checks: Sequence[Check]) -> Evidence | None:
    if not (found := verdict(asset, checks)):
        return None
    headline = found.headline
    if asset.kind == "sdist":
        headline = f"A wheel built from it was {headline[0].lower()}{headline[1:]}"
    gap = _gap(runs(checks))
    if found == UNTESTED:
        why = f", because {plain_reason(asset.why_not_run)}" if asset.why_not_run else ""
        gap = f"No test has started it{why}."
    return Evidence(found, headline, _what_ran(asset, runs(checks)), gap)


def places(checks: Iterable[Check]) -> list[str]:
    """Each kind of machine that they ran on, with its CPUs."""
    cpus: dict[str, dict[str, None]] = defaultdict(dict)
    for check in runs(checks):
        cpus[_place(check)]["" if check.cpu == "host" else cpu_title(check.cpu)] = None
    named = {place: ", ".join(filter(None, own)) for place, own in cpus.items()}
    ordered = sorted(named, key=lambda place: place != _ON_HARDWARE)
    return [f"{place} ({named[place]})" if named[place] else place for place in ordered]


def plain_reason(why_not_run: str) -> str:
    """For a reader who does not know where the release was made."""
    return re.sub(r"^(\w+) (?=cannot run programs)", r"the tests ran on \1, which ", why_not_run)


def cpu_title(name: str) -> str:
    # A later crossdock may have written the manifest.
    return (CPUS[name].title if name in CPUS else "") or name


def runs(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if check.passed and check.how != "not-run"]


def _place(check: Check) -> str:
    if check.how == "native":
        return _ON_HARDWARE
    unknown = "in a simulator" if check.how == "simulated" else "in an emulator"
    return _PLACES.get(CPUS[check.cpu].runner, unknown) if check.cpu in CPUS else unknown


def _what_ran(asset: Asset, ran: list[Check]) -> str:
    pythons = series(check.python for check in ran if check.python)
    what = "Installed and ran it" + f" with Python {pythons}" * bool(pythons)
    if not asset.project:
        what = f"Ran {_names(name for check in ran for name in check.loaded or ()) or 'it'}"
    return f"{what} {series(places(ran))}." if ran else ""


def _gap(ran: list[Check]) -> str:
    loaded = {name for check in ran for name in check.loaded or ()}
    left = [name for check in ran for name in check.not_loaded or () if name not in loaded]
    return f"No test ran {_names(left)}." if left else ""


def _names(paths: Iterable[str]) -> str:
    return series((PurePosixPath(path).name for path in paths), _MOST_NAMED)
