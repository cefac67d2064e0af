"""The download page: one static file that needs no script, and nothing from any other address."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from crossdock.manifest import CHECKSUMS, NOTES, Asset, Manifest, TargetResult
from crossdock.render import devices, evidence, install, needs, templating
from crossdock.render.addresses import Addresses, copy_documents
from crossdock.render.one_liners import one_liners
from crossdock.render.phrases import series
from crossdock.render.wheel_grid import wheel_grid
from crossdock.support import activity, files

PAGE = "index.html"
MARK = b'<meta name="generator" content="crossdock">'


@dataclass(frozen=True)
class File:
    asset: Asset
    url: str
    holds: str = ""
    needs: str = ""
    tested: evidence.Evidence | None = None
    pip: str | None = None


@dataclass(frozen=True)
class Row:
    number: int
    target: TargetResult
    files: list[File]


def write_page(site: Path, manifest: Manifest, base_url: str, root: Path) -> None:
    """`base_url` starts each file's address, and may be relative to `site`.

    `root` is the project's folder.
    """
    # Web projects build into dist/ too.
    if (site / PAGE).exists() and not files.found_in(site / PAGE, [MARK]):
        activity.step(f"crossdock did not write {site / PAGE}; move it to get a download page")
        return
    wheels, addresses = wheel_grid(manifest, base_url), Addresses.find(manifest, root)
    rows, in_grid = defaultdict(list), list[File]()
    for number, target in enumerate(manifest.targets.values(), 1):
        assets = target.files if target.status == "built" else ()
        in_grid += [_brief(a, target, base_url) for a in assets if wheels and a.kind == "wheel"]
        others = [asset for asset in assets if not wheels or asset.kind != "wheel"]
        listed = [_file(asset, target, manifest, base_url) for asset in others]
        if listed or target.links or target.note or not assets:
            rows[target.group].append(Row(number, target, sorted(listed, key=_archives_first)))
    commands = install.page_commands(manifest, _if_web(base_url), base_url)
    jinja = templating.environment(
        web=_if_web, spans=_spans, devices=_devices, address=addresses.of
    )
    text = jinja.get_template("page.html.j2").render(
        manifest=manifest,
        groups=[
            group for group in manifest.groups if not wheels or group.reason or rows[group.name]
        ],
        rows=rows,
        base_url=base_url,
        checksums=CHECKSUMS,
        notes=addresses.notes if _if_web(base_url) else base_url + NOTES,
        repository=addresses.repository,
        choices=devices.choices(manifest),
        wheels=wheels,
        in_grid=in_grid,
        one_liners=one_liners(manifest, _if_web(base_url)),
        served={
            way.where: way for way in one_liners(manifest, _if_web(base_url) or f"./{base_url}")
        },
        installers=[File(asset, base_url + quote(asset.name)) for asset in manifest.installers],
        # Without a grid, each wheel has a command of its own further down.
        commands=commands if wheels else [c for c in commands if not c.cpu][:1],
    )
    files.write_atomically(site / PAGE, text)
    if not addresses.repository:
        copy_documents(manifest, root, site)


def _brief(asset: Asset, target: TargetResult, base_url: str) -> File:
    url = base_url + quote(asset.name)
    return File(asset, url, needs.contents(asset), series(needs.of_file(asset, target)))


def _file(asset: Asset, target: TargetResult, manifest: Manifest, base_url: str) -> File:
    tested = evidence.evidence(asset, [c for c in target.checks if c.file == asset.name])
    pip = install.file_command(asset, manifest, _if_web(base_url)) if asset.project else None
    return replace(_brief(asset, target, base_url), tested=tested, pip=pip)


def _archives_first(file: File) -> bool:
    return file.asset.kind != "archive"


def _devices(platform: str) -> str:
    return " ".join(devices.suited_by(platform))


def _spans(text: str) -> list[str]:
    """Text and code by turns. As in the notes, a `code span` is the only markup."""
    return re.split(r"`([^`]+)`", text)


def _if_web(url: str | None) -> str:
    return url if url and url.startswith(("http://", "https://")) else ""
