"""Static package indexes for pip (PEP 503)."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from crossdock.hardware.architectures import BASELINES
from crossdock.manifest import Asset, Manifest
from crossdock.render import templating
from crossdock.support import files

_PAGE = "index.html"


def write_local_index(out: Path, releases: Sequence[tuple[Path, Manifest]]) -> None:
    """Write `out/simple/` for release folders, given with the most wanted first."""
    simple = out / "simple"
    write_index(
        simple,
        (
            (asset, quote(os.path.relpath(folder / asset.name, simple / "project")))
            for folder, manifest in releases
            for asset in manifest.assets()
        ),
    )


def write_index(simple: Path, located: Iterable[tuple[Asset, str]]) -> int:
    """List each wheel and sdist at the first address given for its name. Returns how many.

    Wheels with a baseline of their own are listed apart, in `simple-BASELINE` next to `simple`.
    """
    by_baseline: dict[str | None, list[tuple[Asset, str]]] = defaultdict(list)
    for asset, url in located:
        if asset.project:
            by_baseline[asset.baseline].append((asset, url))
    listed = _write_one(simple, by_baseline[None])
    for baseline in BASELINES:
        own = simple.with_name(f"{simple.name}-{baseline}")
        if by_baseline[baseline] or (own / _PAGE).exists():
            listed += _write_one(own, by_baseline[baseline])
    return listed


def _write_one(simple: Path, located: Iterable[tuple[Asset, str]]) -> int:
    projects: dict[str, dict[str, tuple[str, str, str | None]]] = defaultdict(dict)
    for asset, url in located:
        if asset.project:
            link = (asset.name, f"{url}#sha256={asset.sha256}", asset.requires_python)
            projects[asset.project].setdefault(asset.name, link)
    page = templating.environment().get_template("links.html.j2")
    # In this order, whatever a page links to exists at every moment.
    for project, links in projects.items():
        text = page.render(title=f"Links for {project}", links=sorted(links.values()))
        files.write_atomically(simple / project / _PAGE, text)
    listing = [(project, f"{project}/", None) for project in sorted(projects)]
    files.write_atomically(simple / _PAGE, page.render(title="Simple index", links=listing))
    for stale in list(simple.glob(f"*/{_PAGE}")):
        if stale.parent.name not in projects:
            stale.unlink(missing_ok=True)
            with suppress(OSError):
                stale.parent.rmdir()
    return sum(map(len, projects.values()))
