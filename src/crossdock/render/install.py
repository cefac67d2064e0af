"""pip commands that take a release's packages from the release, and only the rest from an index.

pip treats all of its sources alike and takes the best match, so a stranger who owns the name on an
index would win. These commands install our packages with no index first, and then pin them.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from crossdock.manifest import Asset, Manifest
from crossdock.render import index
from crossdock.render.evidence import cpu_title

_MOST_WHEELS_IN_A_COMMAND = 20
_MOST_WITH_NO_OTHER_WAY = 150
_FROM_THE_RELEASE = "pip install --no-index --no-deps --force-reinstall --only-binary :all:"


@dataclass(frozen=True)
class PipCommand:
    text: str
    needs_download: bool
    package: str


@dataclass(frozen=True)
class PageCommand:
    package: str
    cpu: str  # the oldest that its wheels are for, where that is newer than the platform's
    text: str  # reads the index next to the page, whose address only a script can know
    plain: PipCommand  # for a visitor without scripts


@dataclass(frozen=True)
class _Package:
    files: tuple[Asset, ...]  # its wheels, or else its sdist
    markers: tuple[str, ...] = ()  # it is needed where all of these hold

    @property
    def wheels(self) -> tuple[Asset, ...]:
        return self.files if self.files[0].kind == "wheel" else ()

    def pinned(self, operator: str) -> str:
        condition = " and ".join(f"({marker})" for marker in self.markers)
        pin = f"{self.files[0].project}{operator}{self.files[0].version}"
        return shlex.quote(f"{pin}; {condition}" if condition else pin)


def pip_commands(manifest: Manifest, base_url: str, file_list: str = "") -> list[PipCommand]:
    """For the notes: one for each package and baseline, in which pip picks the wheel.

    `file_list` is the address of a page that links to all of the release's files.
    """
    with_baseline = {asset.project for asset in manifest.assets() if asset.baseline}
    commands = []
    for packages in _installable(manifest):
        needed, baseline = _wheels(packages), packages[0].files[0].baseline
        # Among all the files, pip cannot tell which CPU a wheel is for.
        is_mixed = any(wheel.project in with_baseline for wheel in needed)
        most = _MOST_WITH_NO_OTHER_WAY if is_mixed else _MOST_WHEELS_IN_A_COMMAND
        if len(needed) <= most and (base_url or baseline):
            places = [_place(wheel, base_url) for wheel in needed]
        else:
            places = [file_list if file_list and not is_mixed else "."]
        lines = _lines(packages, places, base_url)
        only_for = f"# Only for {cpu_title(baseline)} or a later CPU\n" if baseline else ""
        text, name = only_for + " \\\n  ".join(lines), packages[0].files[0].project or ""
        commands.append(PipCommand(text, places[0].startswith("."), name))
    return commands


def page_commands(manifest: Manifest, web_url: str, base_url: str) -> list[PageCommand]:
    """`web_url` is `base_url` where that is a whole address, and else empty."""
    commands = []
    plain = pip_commands(manifest, web_url)
    for packages, fallback in zip(_installable(manifest), plain, strict=True):
        places = dict.fromkeys(f"./{index.folder_of(wheel)}/" for wheel in _wheels(packages))
        text = " ".join(_lines(packages, list(places), web_url or f"./{base_url}"))
        first = packages[0].files[0]
        cpu = cpu_title(first.baseline) if first.baseline else ""
        commands.append(PageCommand(first.project or "", cpu, text, fallback))
    return commands


def _installable(manifest: Manifest) -> Iterator[list[_Package]]:
    """The wheels of each package and baseline, and after them our packages that they need."""
    wheels = defaultdict(list)
    for asset in manifest.assets():
        if asset.kind == "wheel":
            wheels[asset.project, asset.version, asset.baseline].append(asset)
    for files in wheels.values():
        yield [_Package(tuple(files)), *_needed_by(files, manifest)]


def file_command(asset: Asset, manifest: Manifest, base_url: str) -> str:
    """For the page: one wheel or sdist, by its address."""
    packages, own = _needed_by([asset], manifest), _place(asset, base_url)
    places = [_place(wheel, base_url) for wheel in _wheels(packages)]
    lines = _lines(packages, places, base_url) if packages else ["pip install"]
    return " ".join([*lines, own])


def _lines(packages: list[_Package], places: list[str], base_url: str) -> list[str]:
    built = [package for package in packages if package.wheels]
    sdists = [_place(package.files[0], base_url) for package in packages if not package.wheels]
    # Where a dependency is missing, == would let pip fall back on another's 1.0+x.
    rest = " ".join(["pip install --prefer-binary", *(p.pinned("===") for p in built), *sdists])
    if not built:
        return [rest]
    first = " ".join([_FROM_THE_RELEASE, *(package.pinned("==") for package in built)])
    return [first, *(f"--find-links {place}" for place in places), f"&& {rest}"]


def _wheels(packages: list[_Package]) -> list[Asset]:
    return list({wheel.name: wheel for package in packages for wheel in package.wheels}.values())


def _place(asset: Asset, base_url: str) -> str:
    return base_url + quote(asset.name) if base_url else f"./{asset.name}"


def _needed_by(files: Sequence[Asset], manifest: Manifest) -> list[_Package]:
    """The release's other packages that these files depend on, directly or through one another."""
    baseline = files[0].baseline
    ours = [asset for asset in manifest.assets() if asset.baseline in (baseline, None)]
    found: dict[tuple[str, tuple[str, ...]], _Package] = {}
    waiting: list[tuple[Sequence[Asset], frozenset[str], frozenset[str]]]
    waiting = [(files, frozenset(), frozenset())]
    for own, extras, markers in waiting:  # it grows meanwhile
        for wanted, marker in _requirements(own, extras):
            name, where = canonicalize_name(wanted.name), markers | marker
            if not (offered := _best([asset for asset in ours if asset.project == name])):
                continue
            if (step := (offered, frozenset(wanted.extras), where)) not in waiting:
                waiting.append(step)
            if name != files[0].project:
                found[name, tuple(sorted(where))] = _Package(offered, tuple(sorted(where)))
    return list(found.values())


def _requirements(
    files: Sequence[Asset], extras: frozenset[str]
) -> Iterator[tuple[Requirement, set[str]]]:
    """Each with the marker that pip must still weigh on the user's machine, if there is one."""
    for text in dict.fromkeys(text for asset in files for text in asset.requires_dist or ()):
        wanted = Requirement(text)
        marker = str(wanted.marker or "")
        if "extra ==" not in marker:
            yield wanted, {marker} - {""}
        elif any(f'extra == "{canonicalize_name(extra)}"' in marker for extra in extras):
            yield wanted, set()


def _best(files: list[Asset]) -> tuple[Asset, ...]:
    """Wheels before an sdist, and those for a raised baseline before the others."""

    def merit(asset: Asset) -> tuple[bool, bool]:
        return asset.kind == "wheel", bool(asset.baseline)

    best = max(map(merit, files), default=None)
    return tuple(asset for asset in files if merit(asset) == best)
