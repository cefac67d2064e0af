"""The download page: one static file that needs no script, and nothing from any other address."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from crossdock.manifest import CHECKSUMS, Asset, Manifest, TargetResult, Verified
from crossdock.render import install, templating
from crossdock.render.wheel_grid import wheel_grid
from crossdock.support import activity, files

PAGE = "index.html"
MARK = b'<meta name="generator" content="crossdock">'


@dataclass(frozen=True)
class File:
    asset: Asset
    url: str
    runs: dict[Verified, list[str]]  # the CPUs that it ran on in each way
    pip: str | None


@dataclass(frozen=True)
class Row:
    target: TargetResult
    files: list[File]


def write_page(site: Path, manifest: Manifest, base_url: str) -> None:
    """`base_url` starts each file's address. It may be relative to `site`."""
    # Web projects build into dist/ too.
    if (site / PAGE).exists() and not files.found_in(site / PAGE, [MARK]):
        activity.step(f"crossdock did not write {site / PAGE}; move it to get a download page")
        return
    wheels = wheel_grid(manifest, base_url)
    rows, in_grid = defaultdict(list), list[Asset]()
    for target in manifest.targets.values():
        assets = target.files if target.status == "built" else ()
        in_grid += [asset for asset in assets if wheels and asset.kind == "wheel"]
        others = [asset for asset in assets if not wheels or asset.kind != "wheel"]
        listed = [_file(asset, target, manifest, base_url) for asset in others]
        if listed or target.links or not assets:
            rows[target.group].append(Row(target, sorted(listed, key=_archives_first)))
    template = templating.environment(web=_if_web).get_template("page.html.j2")
    text = template.render(
        manifest=manifest,
        groups=[
            group for group in manifest.groups if not wheels or group.reason or rows[group.name]
        ],
        rows=rows,
        base_url=base_url,
        checksums=CHECKSUMS,
        wheels=wheels,
        in_grid=in_grid,
        commands=install.index_commands(manifest, _if_web(base_url) or f"./{base_url}")
        if wheels
        else [],
    )
    files.write_atomically(site / PAGE, text)


def _file(asset: Asset, target: TargetResult, manifest: Manifest, base_url: str) -> File:
    url = base_url + quote(asset.name)
    runs: dict[Verified, list[str]] = {asset.verified: []} if asset.verified else {}
    for check in target.checks:
        ran = check.file == asset.name and check.passed and check.how != "not-run"
        if ran and check.cpu not in runs.setdefault(check.how, []):
            runs[check.how].append(check.cpu)
    pip = install.file_command(asset, manifest, _if_web(base_url)) if asset.project else None
    return File(asset, url, runs, pip)


def _archives_first(file: File) -> bool:
    return file.asset.kind != "archive"


def _if_web(url: str | None) -> str:
    return url if url and url.startswith(("http://", "https://")) else ""
