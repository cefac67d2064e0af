"""Proof that a release's files follow from its source: build them again, and compare."""

import hashlib
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.building import make, pipeline_versions
from crossdock.build.rows import Build
from crossdock.fetch import python_env
from crossdock.manifest import Manifest, TargetResult
from crossdock.matrix.model import PACKAGE_FORMATS
from crossdock.plan import make_plan
from crossdock.release.scheduler import run_builds
from crossdock.render import installers
from crossdock.support import files
from crossdock.support.errors import CrossdockError, InputError


def rebuild(folder: Path, manifest: Manifest, matrix: Path) -> None:
    """Build every row of the release in `folder` from nothing, with its recorded tools."""
    out = folder.resolve().parent
    # A downloaded release may lie in the checkout or next to it, with no output folder around it.
    if matrix.parent.resolve().is_relative_to(out):
        out = folder.resolve()
    try:
        plan = make_plan(matrix, manifest.tag, out)
    except InputError as error:
        raise InputError(f"run this in a checkout of {manifest.tag}: {error}") from None
    built = {name: row for name, row in manifest.targets.items() if row.status == "built"}
    if not built:
        raise InputError(f"{folder} has no row that was built, so there is nothing to compare")
    _require_recorded_tools(built)
    with plan.workspace(plan.builds(built, None), use_cache=False) as workspace:
        if not plan.empty_manifest(workspace.source_digest).same_inputs(manifest):
            raise InputError(
                f"this is not the source of {manifest.tag}; check out its commit, clean"
            )
        parts = {b: built[b.plan.id].part(b.owns) for b in plan.builds(built, None)}
        builds = [build for build, part in parts.items() if part.files]
        sdks.require(build.plan.row for build in builds)

        def work(build: Build) -> TargetResult:
            with python_env.pinned(parts[build].tools):
                return make(build, workspace, files.fresh_folder(workspace.products(build.name)))

        problems = []
        for build, again in run_builds(builds, workspace, work).items():
            if again.result.status == "failed":
                problems.append(f"{build.name} failed to build: {again.result.reason}")
            else:
                products = workspace.products(build.name)
                problems += _differences(parts[build], folder, again.result, products)
    texts = installers.render(manifest)
    problems += [
        f"{asset.name} is not what the manifest gives"
        for asset in manifest.installers
        if texts.get(asset.name, "").encode() != (folder / asset.name).read_bytes()
    ]
    if problems:
        raise CrossdockError("\n".join([f"{manifest.tag} was not reproduced:", *problems]))


def _require_recorded_tools(rows: dict[str, TargetResult]) -> None:
    recorded = {
        f"{name}=={row.tools[name]}"
        for row in rows.values()
        for name, ours in pipeline_versions().items()
        if name != "zlib" and row.tools.get(name, ours) != ours
    }
    if recorded:
        raise InputError(f"the release was built with {' '.join(sorted(recorded))}; install that")


def _differences(old: TargetResult, folder: Path, new: TargetResult, products: Path) -> list[str]:
    hashes = {asset.name: asset.sha256 for asset in new.files}
    found = [
        f"{asset.name} {_first_difference(folder / asset.name, products / asset.name)}"
        for asset in old.files
        if hashes.get(asset.name) != asset.sha256
    ]
    changed = [
        f"  {name} was {old.tools[name]} and is {version}"
        for name, version in new.tools.items()
        if version not in old.tools.get(name, version).split(", ") and old.tools[name] != version
    ]
    return found + changed if found else []


def _first_difference(old: Path, new: Path) -> str:
    if not new.exists():
        return "was not built this time"
    if old.suffix.removeprefix(".") in PACKAGE_FORMATS:
        return "differs"
    before, after = dict(_members(old)), dict(_members(new))
    for name in {**before, **after}:
        if name not in before or name not in after:
            return (
                f"differs: {name} is only in the {'rebuilt' if name in after else 'released'} one"
            )
        if aspects := [key for key in before[name] if before[name][key] != after[name][key]]:
            return f"differs first in the {' and '.join(aspects)} of {name}"
    return "differs only in the order or the compression of its members"


def _members(path: Path) -> Iterator[tuple[str, dict[str, object]]]:
    if path.name.endswith(".tar.gz"):
        with tarfile.open(path) as tar:
            for member in tar:
                stream = tar.extractfile(member) if member.isfile() else None
                data = hashlib.file_digest(stream, "sha256").digest() if stream else member.linkname  # type: ignore[call-overload]
                yield member.name, {"contents": data, "mode": member.mode, "time": member.mtime}
        return
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            data = f"{info.CRC} {info.file_size}"
            yield (
                info.filename,
                {"contents": data, "mode": info.external_attr, "time": info.date_time},
            )
