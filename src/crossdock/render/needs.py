"""What a file asks of the machine that it is installed on, and what an archive holds."""

import re
from functools import cache
from pathlib import PurePosixPath

from crossdock.manifest import Asset, TargetResult
from crossdock.render.evidence import cpu_title
from crossdock.render.phrases import counted, series
from crossdock.systems import ANY, PLATFORMS

_MOST_NAMED = 5


def of_machine(asset: Asset, target: TargetResult) -> list[str]:
    """Its system, CPU and libraries."""
    if asset.kind not in ("wheel", "archive") or asset.label:
        return []
    wording = PLATFORMS.get(target.platform, ANY).wording
    # A module may need a later system than its row does.
    tagged = re.search(r"-[a-z][^-]*?_(\d+(?:_\d+)?)_[^-]*\.whl$", asset.name)
    floor = tagged[1].replace("_", ".") if tagged else target.floor
    is_static = asset.contents and asset.contents.is_static
    needs = [wording.oldest(floor)] if floor and wording.floor and not is_static else []
    needs += [f"{cpu_title(asset.baseline)} or a later CPU"] if asset.baseline else []
    return [*needs, *(asset.external_libraries or ())]


def pip(asset: Asset, target: TargetResult) -> list[str]:
    """An older one says that the wheel is not supported."""
    system = PLATFORMS.get(target.platform, ANY)
    version = system.wording.later_pips.get(system.arch.name, system.wording.pip)
    # Free-threaded tags came with pip 24.1.
    is_free_threaded = re.search(r"-cp3\d+t-[^-]*$", asset.name)
    version = max(version, "24.1") if is_free_threaded else version
    return [f"pip {version}+"] if version and asset.kind == "wheel" else []


def python(asset: Asset, target: TargetResult) -> list[str]:
    if not asset.project:
        return []
    tags = asset.name.split("-")[-3:-1] if asset.kind == "wheel" else ["py3", "none"]
    oldest = PLATFORMS.get(target.platform, ANY).oldest_python if asset.kind == "wheel" else 0
    return [_python(tags[0], tags[1], asset.requires_python or "", oldest)]


def of_file(asset: Asset, target: TargetResult) -> list[str]:
    return [*of_machine(asset, target), *python(asset, target), *pip(asset, target)]


def contents(asset: Asset) -> str:
    if not (held := asset.contents):
        return ""
    names = [PurePosixPath(path).name for path in held.programs]
    programs = f"the program{'s' * (len(names) > 1)} {series(names, _MOST_NAMED)}"
    counts = (
        (len(held.libraries), "library", "libraries"),
        (held.headers, "header file", "header files"),
    )
    others = series(counted(*count) for count in counts if count[0])
    return ", with ".join(filter(None, [programs * bool(names), others]))


@cache
def _python(tag: str, abi: str, required: str, oldest: int) -> str:
    named = re.search(r"([a-z]+)3(\d*)", tag)
    kind, minor = (named[1], int(named[2] or 0)) if named else ("py", 0)
    if kind != "py" and not abi.startswith("abi3"):
        name = "PyPy" if kind == "pp" else "free-threaded " * abi.endswith("t") + "Python"
        return f"{name} 3.{minor}"
    lowest = re.fullmatch(r">= ?3\.(\d+)(\.0)?", required)
    minor = max(minor, oldest, int(lowest[1]) if lowest else 0)
    if required and not lowest:
        return f"Python 3.{minor}+ ({required})" if minor else f"Python {required}"
    return f"Python 3.{minor}+" if minor else "Python 3"
