"""One release from parts that were built or run on different machines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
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
    rows = {name: _joined(list(row.values())) for name, row in copies.items()}
    whole = whole.model_copy(update={"targets": whole.targets | rows})
    sources = {name: next(iter(row)) for name, row in copies.items()}
    whole = output.write_release(plan.out / plan.tag, plan.root, whole, sources)
    return plan.out / plan.tag, whole


def _parts_in(path: Path) -> list[Path]:
    found = (manifest.parent for manifest in sorted(path.rglob(MANIFEST)))
    folders = [folder for folder in found if folder == path or not folder.name.startswith(".")]
    if not folders:
        raise InputError(f"{path} holds no {MANIFEST}; name the folders that the jobs wrote")
    return folders


def _problems(name: str, copies: dict[Path, TargetResult]) -> Iterator[str]:
    first = next(iter(copies))
    for folder, target in copies.items():
        if failure := target.failure():
            yield f"{name} failed in {folder}: {failure}"
        elif copies[first].status == "built" and _contents(target) != _contents(copies[first]):
            yield f"{name} has different files in {first} and {folder}; keep one of them"
        else:
            yield from (f"{folder}: {text}" for text in changed_files(folder, target.files))


def _contents(target: TargetResult) -> dict[str, str]:
    return {asset.name: asset.sha256 for asset in target.files}


def _joined(copies: list[TargetResult]) -> TargetResult:
    """The same files, with every check that any machine made."""
    checks = {check.model_dump_json(): check for target in copies for check in target.checks}
    tools = {name: version for target in reversed(copies) for name, version in target.tools.items()}
    return copies[0].model_copy(update={"tools": tools}).with_checks(checks.values())
