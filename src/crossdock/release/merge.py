"""One release from parts that were built or run on different machines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path

from crossdock.manifest import MANIFEST, Manifest, TargetResult
from crossdock.plan import Plan
from crossdock.release import output
from crossdock.release.verify import changed_files
from crossdock.support.errors import CrossdockError, InputError, listing


def merge(plan: Plan, paths: Sequence[Path]) -> tuple[Path, Manifest]:
    """Join every part at or below `paths` into HEAD's release in the output folder."""
    parts = {folder: Manifest.load(folder) for path in paths for folder in _parts_in(path)}
    first = next(iter(parts))
    whole = plan.empty_manifest(parts[first].source_digest)
    copies: dict[str, dict[Path, TargetResult]] = defaultdict(dict)
    for folder, part in parts.items():
        if difference := part.other_input(whole):
            raise InputError(f"{folder} is not a part of this release: {difference}")
        for name, target in part.targets.items():
            if target.status in ("built", "failed"):
                copies[name][folder] = target
    if missing := [row.id for row in plan.select(None) if row.id not in copies]:
        raise InputError(f"no part holds {', '.join(missing)}; merge needs every enabled row")
    if problems := [text for name, row in copies.items() for text in _problems(name, row)]:
        raise CrossdockError(listing("the parts cannot be merged", problems))
    rows = {name: reduce(TargetResult.joined, row.values()) for name, row in copies.items()}
    for row in plan.select(None):
        if left_out := ", ".join(map(str, row.left_out_of(rows[row.id]))):
            raise InputError(f"no part holds {row.id} for Python {left_out}; merge needs them all")
    whole = whole.model_copy(update={"targets": whole.targets | rows})
    sources = {a.name: f for row in copies.values() for f, part in row.items() for a in part.files}
    whole = output.write_release(plan.out / plan.tag, plan.root, whole, sources)
    return plan.out / plan.tag, whole


def _parts_in(path: Path) -> list[Path]:
    found = (manifest.parent for manifest in sorted(path.rglob(MANIFEST)))
    folders = [folder for folder in found if folder == path or not folder.name.startswith(".")]
    if not folders:
        raise InputError(f"{path} holds no {MANIFEST}; name the folders that the jobs wrote")
    return folders


def _problems(name: str, copies: dict[Path, TargetResult]) -> Iterator[str]:
    seen: dict[str, tuple[Path, str]] = {}
    for folder, target in copies.items():
        if failure := target.failure():
            yield f"{name} failed in {folder}: {failure}"
            continue
        for asset in target.files:
            first, sha256 = seen.setdefault(asset.name, (folder, asset.sha256))
            if sha256 != asset.sha256:
                yield f"{name} has different files in {first} and {folder}; keep one of them"
                break
        yield from (f"{folder}: {text}" for text in changed_files(folder, target.files))
