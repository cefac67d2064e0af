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
from crossdock.support import activity, files

_PAGE = "index.html"
_MARK = b'<meta name="pypi:repository-version" content="1.0">\n<title>'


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


def folder_of(asset: Asset) -> str:
    """Where a package's file is listed, from the folder that holds `simple`."""
    return "-".join(filter(None, ["simple", asset.baseline])) + f"/{asset.project}"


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
        _write(simple / project / _PAGE, text)
    listing = [(project, f"{project}/", None) for project in sorted(projects)]
    _write(simple / _PAGE, page.render(title="Simple index", links=listing))
    for stale in list(simple.glob(f"*/{_PAGE}")):
        if stale.parent.name not in projects and _is_ours(stale):
            stale.unlink(missing_ok=True)
            with suppress(OSError):
                stale.parent.rmdir()
    return sum(map(len, projects.values()))


def _write(page: Path, text: str) -> None:
    if page.exists() and not _is_ours(page):
        activity.step(f"crossdock did not write {page}; move it to get an index there")
    else:
        files.write_atomically(page, text)


def _is_ours(page: Path) -> bool:
    """The folder may be part of someone's site. Another run may have just removed the page."""
    try:
        return bool(files.found_in(page, [_MARK]))
    except FileNotFoundError:
        return True
