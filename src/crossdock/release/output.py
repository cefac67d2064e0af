"""The output folder. A release in it is replaced whole, and never by a lesser one."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from crossdock.build.rows import Build
from crossdock.manifest import CHECKSUMS, MANIFEST, NOTES, Asset, Check, Manifest, TargetResult
from crossdock.render.index import write_local_index
from crossdock.render.installers import write_installers
from crossdock.render.notes import render_notes
from crossdock.render.page import write_page
from crossdock.render.sbom import sbom_text
from crossdock.source.hosting import Hosting
from crossdock.support import activity, files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.support.errors import InputError

# A run that would make the tag's release worse is written next to it, under this suffix.
PARTIAL = ".partial"
_OLD = ".old-"


def find_release(
    out: Path, wanted: Manifest, any_checkout: bool = False
) -> tuple[Path, Manifest] | None:
    return next(releases(out, wanted, any_checkout), None)


def releases(out: Path, wanted: Manifest, any_checkout: bool) -> Iterator[tuple[Path, Manifest]]:
    """The folders that were built from the same inputs as `wanted`, the tag's own first.

    With `any_checkout` a clean commit is enough, since Windows changes line ends and modes.
    """
    for folder in (out / wanted.tag, out / f"{wanted.tag}{PARTIAL}"):
        if found := _readable(folder):
            if any_checkout and wanted.commit and not wanted.dirty:
                wanted = wanted.model_copy(update={"source_digest": found.source_digest})
            if found.same_inputs(wanted):
                yield folder, found


def add_results(
    out: Path, root: Path, empty: Manifest, results: Mapping[Build, tuple[TargetResult, Path]]
) -> tuple[Path, Manifest]:
    """Write `results`, each with the folder of its files, and earlier builds of like inputs."""
    with _held(out):
        targets, sources = dict(empty.targets), dict[str, Path]()
        folder, earlier = find_release(out, empty) or (out, empty)
        rows: dict[str, dict[Build, TargetResult]] = defaultdict(dict)
        for build, (result, _) in results.items():
            rows[build.plan.id][build] = result
        for name, target in earlier.targets.items():
            if target.is_intact_in(folder):
                own = rows.get(name)
                targets[name] = target.part(partial(_stands, own)) if own else target
                sources |= {asset.name: folder for asset in target.files}
        for build, (result, products) in results.items():
            targets[build.plan.id] = targets[build.plan.id].joined(result)
            sources |= {asset.name: products for asset in result.files}
        manifest = empty.model_copy(update={"targets": targets})
        main, aside = out / empty.tag, out / f"{empty.tag}{PARTIAL}"
        folder = aside if _would_lose(_readable(main), manifest) else main
        manifest = _write(folder, root, manifest, sources)
        checks = [check for result, _ in results.values() for check in result.checks]
        if folder == main and not _has_open_failure(_readable(aside), empty, checks):
            shutil.rmtree(aside, ignore_errors=True)
        return folder, manifest


def _stands(results: Mapping[Build, TargetResult], earlier: Asset) -> bool:
    """Whether a file, with its checks, is of another build or was made again to the byte."""
    again = [result for build, result in results.items() if build.owns(earlier)]
    return not again or any(asset.sha256 == earlier.sha256 for asset in again[0].files)


def write_release(
    folder: Path, root: Path, manifest: Manifest, sources: Mapping[str, Path]
) -> Manifest:
    """Put a release in place of whatever `folder` holds. `sources` has each file's folder."""
    with _held(folder.parent):
        return _write(folder, root, manifest, sources)


def readdress(folder: Path, manifest: Manifest, download_url: str) -> Manifest:
    """Point the installers of a release that was made for no repository, or another, at this."""
    if not manifest.installers or manifest.download_url == download_url:
        return manifest
    activity.step(f"the installers do not download from {download_url}, so they are made afresh")
    with _held(folder.parent):
        manifest = write_installers(folder, manifest, download_url)
        files.write_atomically(folder / CHECKSUMS, manifest.checksums())
        files.write_atomically(folder / MANIFEST, manifest.to_json())
    return manifest


@contextmanager
def _held(out: Path) -> Iterator[None]:
    with store.locked(store.root() / "locks" / short_digest(out), f"another run writing to {out}"):
        files.own_folder(out)
        # A run that was killed between its two renames left the earlier release aside.
        for old in out.glob(f"{_OLD}*"):
            with suppress(OSError):
                old.rename(out / old.name.removeprefix(_OLD))
            shutil.rmtree(old, ignore_errors=True)
        yield


def _write(folder: Path, root: Path, manifest: Manifest, sources: Mapping[str, Path]) -> Manifest:
    out = folder.parent
    if folder.exists() and not (folder / MANIFEST).is_file() and any(folder.iterdir()):
        raise InputError(f"{folder} holds files but no {MANIFEST}; move it or give another --out")
    new = files.fresh_folder(out / ".unfinished")
    try:
        for target in manifest.targets.values():
            for asset in target.files:
                files.link_or_copy(sources[asset.name] / asset.name, new / asset.name)
        sbom = new / f"{manifest.name}-{manifest.tag}.cdx.json"
        sbom.write_text(sbom_text(manifest), encoding="utf-8")
        manifest = manifest.model_copy(update={"sbom": Asset.describe(sbom, "sbom")})
        hosting = Hosting.find(root)
        address = hosting.downloads(manifest.tag) if hosting else None
        manifest = write_installers(new, manifest, address)
        files.write_atomically(new / CHECKSUMS, manifest.checksums())
        files.write_atomically(new / NOTES, render_notes(manifest, root))
        files.write_atomically(new / MANIFEST, manifest.to_json())
        _swap(new, folder)
    finally:
        shutil.rmtree(new, ignore_errors=True)
    write_local_index(out, _indexed(out, folder))
    if folder.suffix != PARTIAL:
        write_page(out, manifest, f"{quote(folder.name)}/", root)
    return manifest


def _swap(new: Path, folder: Path) -> None:
    old = folder.with_name(f"{_OLD}{folder.name}")
    try:
        with suppress(FileNotFoundError):
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def _indexed(out: Path, latest: Path) -> list[tuple[Path, Manifest]]:
    """Newest first. pip prefers 1.0+local to 1.0, so only the latest run may offer one."""
    paths = sorted(out.glob(f"[!.]*/{MANIFEST}"), key=lambda p: p.stat().st_mtime_ns, reverse=True)
    return [
        (path.parent, manifest)
        for path in paths
        if path.parent.suffix != PARTIAL and (manifest := _readable(path.parent))
        if manifest.tag == latest.name.removesuffix(PARTIAL)
        or not (manifest.dirty or manifest.tag_kind == "branch")
    ]


def _readable(folder: Path) -> Manifest | None:
    try:
        return Manifest.load(folder)
    except InputError:
        return None


def _has_open_failure(aside: Manifest | None, empty: Manifest, made: Iterable[Check]) -> bool:
    """Whether a check failed there that this run has not made again. It must still block."""
    if not aside or not aside.same_inputs(empty):
        return False
    checks = (check for target in aside.targets.values() for check in target.checks)
    failed = {(check.file, check.python) for check in checks if not check.passed}
    return bool(failed - {(check.file, check.python) for check in made})


def _would_lose(earlier: Manifest | None, new: Manifest) -> bool:
    if not earlier:
        return False
    statuses = {name: target.status for name, target in new.targets.items()}
    good = {name for name, target in earlier.targets.items() if target.status == "built"}
    if any(statuses.get(name) in ("failed", "skipped") for name in good):
        return True
    # As after --python.
    if new.matrix_digest == earlier.matrix_digest and any(
        len(new.targets[name].files) < len(earlier.targets[name].files) for name in good
    ):
        return True
    was_sound = all(target.status != "failed" for target in earlier.targets.values())
    return was_sound and "failed" in statuses.values()
