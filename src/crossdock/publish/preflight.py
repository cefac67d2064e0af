"""Whether a release is fit to publish anywhere. Nothing here uses the network."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from packaging.utils import canonicalize_name
from packaging.version import Version

from crossdock.manifest import CHECKSUMS, MANIFEST, Asset, Manifest, TargetResult, vouchers_in
from crossdock.plan import Plan
from crossdock.publish.destination import Release
from crossdock.release import verify
from crossdock.release.output import PARTIAL
from crossdock.render import causes, columns
from crossdock.support.errors import CrossdockError, InputError, condensed, listing

_MOST_NAMED = 3


def check_checkout(plan: Plan) -> str:
    """HEAD's commit, if a release of this checkout could be published."""
    if plan.identity.commit is None:
        raise InputError(f"{plan.root} has no git history, so it has no commit to release")
    if plan.identity.dirty:
        raise InputError(
            "the tree is dirty, so no commit describes it; commit or remove what `git status` shows"
        )
    _check_version(plan, [(row.project.name, row.version) for row in plan.rows if row.project])
    return plan.identity.commit


def load_release(plan: Plan) -> Release:
    commit = check_checkout(plan)
    folder = plan.out / plan.tag
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{plan.out} holds no release of HEAD, which is {plan.tag}; run `crossdock release`"
        )
    manifest = Manifest.load(folder)
    if difference := manifest.other_input(plan.empty_manifest(manifest.source_digest)):
        raise InputError(f"{folder} is not HEAD's release: {difference}; run `crossdock release`")
    if lack := _incompleteness(plan, manifest):
        raise InputError(f"{folder} is incomplete: {lack}")
    problems = list(refusals(plan, manifest))
    if problems := problems or condensed(verify.differences(folder, manifest)):
        raise CrossdockError(listing(f"{folder} cannot be published", problems))
    _check_version(plan, [(a.project, a.version) for a in manifest.assets() if a.project])
    return Release(plan.root, folder, manifest, commit)


def refusals(plan: Plan, manifest: Manifest) -> Iterator[str]:
    """What the record itself has against publishing, with each cause once."""
    if lack := _incompleteness(plan, manifest):
        yield lack
    yield from _failures(manifest.targets, "failed")
    yield from _unproven(manifest)
    yield from _later_failures(plan, manifest)
    yield from _name_clashes(manifest)


def _incompleteness(plan: Plan, manifest: Manifest) -> str | None:
    statuses = {name: target.status for name, target in manifest.targets.items()}
    if absent := [r.id for r in plan.select(None) if statuses.get(r.id) not in ("built", "failed")]:
        cure = "run `crossdock release` without --only, or `crossdock merge` the parts"
        return f"{', '.join(absent)} not built; {cure}"
    left_out = (
        (row.id, str(python))
        for row in plan.select(None)
        if statuses[row.id] == "built"
        for python in row.left_out_of(manifest.targets[row.id])
    )
    lacks = [
        f"{', '.join(rows)} {'are' if rows[1:] else 'is'} not built and run for Python {pythons}"
        for pythons, rows in causes.by_row(left_out)
    ]
    return "; ".join([*lacks, "run `crossdock release` without --python"]) if lacks else None


def _check_version(plan: Plan, packages: list[tuple[str, str | None]]) -> None:
    """The tag speaks for the package named as the release, else the first. Others keep theirs."""
    if plan.identity.kind != "version" or not packages:
        return
    names = [canonicalize_name(name) for name, _ in packages]
    main = name if (name := canonicalize_name(plan.matrix.name)) in names else names[0]
    for name, (_, version) in zip(names, packages, strict=True):
        if name == main and version and Version(version) != Version(plan.tag):
            raise InputError(
                f"the tag is {plan.tag}, but {name} has the version {version}; make them agree"
            )


def _failures(targets: Mapping[str, TargetResult], verb: str) -> Iterator[str]:
    hit: dict[object, dict[str, str]] = defaultdict(dict)
    for name, target in targets.items():
        for failure in causes.apart(target):
            hit[causes.cause(failure)].setdefault(name, failure.failure() or "")
    for reasons in hit.values():
        first = causes.in_checkout(next(iter(reasons.values())))
        yield f"{', '.join(reasons)} {verb}: {first}".replace("\n", "\n    ")


def _unproven(manifest: Manifest) -> Iterator[str]:
    unrun: list[tuple[str, Asset]] = []
    vouchers = vouchers_in(manifest.targets.values())
    for name, target in manifest.targets.items():
        if target.status == "disabled" or target.failure():
            continue
        if not target.files:
            yield f"{name} has no files"
        # What follows from the checks counts, not what the summary fields claim.
        unrun += [(name, asset) for asset in target.unproven(vouchers)]
        passed = {check.file for check in target.checks if check.passed}
        for asset in target.files:
            if asset.kind == "sdist" and asset.name not in passed and not target.allow_not_run:
                yield f"no wheel was built from {asset.name}; {_cure([name])}"
    reasons = causes.merged(asset.why_not_run or "" for _, asset in unrun)
    for reason in dict.fromkeys(reasons.values()):
        yield from _never_run(
            [(n, a) for n, a in unrun if reasons[a.why_not_run or ""] == reason], reason
        )


def _never_run(files: list[tuple[str, Asset]], reason: str) -> Iterator[str]:
    why, cure = f": {reason}" * bool(reason), _cure([row for row, _ in files])
    if len(files) <= _MOST_NAMED:
        yield "; ".join(f"{asset.name} was never run" for _, asset in files) + f"{why}; {cure}"
        return
    hit = ((row, columns.of_file(asset.name, asset.kind).heading) for row, asset in files)
    heading = f"each of {len(files)} files was never run{why}"
    yield "\n".join([heading, *causes.listed(hit, indent=4), f"    {cure}"])


def _cure(rows: list[str]) -> str:
    only = ",".join(dict.fromkeys(rows))
    return f"run `crossdock smoke --only {only}`, or set 'allow-not-run' under the row's 'smoke'"


def _later_failures(plan: Plan, manifest: Manifest) -> Iterator[str]:
    """A failed run is kept beside a good release, but its verdict on the same bytes stands."""
    folder = plan.out / f"{plan.tag}{PARTIAL}"
    if not (folder / MANIFEST).is_file():
        return
    shipped = {asset.sha256 for asset in manifest.assets()}
    later = {}
    for name, target in Manifest.load(folder).targets.items():
        failed = {check.file for check in target.checks if not check.passed}
        if any(asset.name in failed and asset.sha256 in shipped for asset in target.files):
            later[name] = target
    yield from _failures(later, f"failed in a later run, which is in {folder}")


def _name_clashes(manifest: Manifest) -> Iterator[str]:
    names = [CHECKSUMS, MANIFEST, *(asset.name for asset in manifest.assets())]
    for name, count in Counter(map(str.lower, names)).items():
        if count > 1:
            yield f"{count} files are named {name}"
