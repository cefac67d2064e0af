"""Whether a release is fit to publish anywhere. Nothing here uses the network."""

from collections import Counter
from collections.abc import Iterator

from packaging.utils import canonicalize_name
from packaging.version import Version

from crossdock.manifest import CHECKSUMS, MANIFEST, Manifest
from crossdock.plan import Plan
from crossdock.publish.destination import Release
from crossdock.release import verify
from crossdock.release.output import PARTIAL
from crossdock.support.errors import CrossdockError, InputError, listing
from crossdock.systems import has_native_runner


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
    statuses = {name: target.status for name, target in manifest.targets.items()}
    if absent := [r.id for r in plan.select(None) if statuses.get(r.id) not in ("built", "failed")]:
        raise InputError(
            f"{folder} is incomplete: {', '.join(absent)} not built; "
            "run `crossdock release` without --only, or `crossdock merge` the parts"
        )
    for row in plan.select(None):
        target = manifest.targets[row.id]
        if target.status == "built" and (left_out := ", ".join(map(str, row.left_out_of(target)))):
            raise InputError(
                f"{folder} is incomplete: {row.id} is not built and run for Python {left_out}; "
                "run `crossdock release` without --python"
            )
    problems = [*_unproven(manifest), *_later_failures(plan, manifest), *_name_clashes(manifest)]
    if problems := problems or list(verify.differences(folder, manifest)):
        raise CrossdockError(listing(f"{folder} cannot be published", problems))
    _check_version(plan, [(a.project, a.version) for a in manifest.assets() if a.project])
    return Release(plan.root, folder, manifest, commit)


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


def _unproven(manifest: Manifest) -> Iterator[str]:
    for name, target in manifest.targets.items():
        if target.status == "disabled":
            continue
        if failure := target.failure():
            yield f"{name} failed: {failure}"
        elif not target.files:
            yield f"{name} has no files"
        elif not target.allow_not_run:
            # What follows from the checks counts, not what the summary fields claim.
            passed = {check.file for check in target.checks if check.passed}
            cure = (
                f"run `crossdock smoke --only {name}`, "
                "or set 'allow-not-run' under the row's 'smoke'"
            )
            for asset in target.unproven(has_native_runner(target.platform)):
                yield f"{asset.name} was never run; {cure}"
            for asset in target.files:
                if asset.kind == "sdist" and asset.name not in passed:
                    yield f"no wheel was built from {asset.name}; {cure}"


def _later_failures(plan: Plan, manifest: Manifest) -> Iterator[str]:
    """A failed run is kept beside a good release, but its verdict on the same bytes stands."""
    folder = plan.out / f"{plan.tag}{PARTIAL}"
    if not (folder / MANIFEST).is_file():
        return
    shipped = {asset.sha256 for asset in manifest.assets()}
    for name, target in Manifest.load(folder).targets.items():
        failed = {check.file for check in target.checks if not check.passed}
        if any(asset.name in failed and asset.sha256 in shipped for asset in target.files):
            yield f"{name} failed in a later run, which is in {folder}: {target.reason}"


def _name_clashes(manifest: Manifest) -> Iterator[str]:
    names = [CHECKSUMS, MANIFEST, *(asset.name for asset in manifest.assets())]
    for name, count in Counter(map(str.lower, names)).items():
        if count > 1:
            yield f"{count} files are named {name}"
