"""The audit of each kind of file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from crossdock.build.audit import python_tags
from crossdock.build.audit import tree as any_tree
from crossdock.build.audit.contents import contents_of, external_libraries
from crossdock.build.audit.runtimes import runtimes_in
from crossdock.build.licence import is_licence
from crossdock.build.rows import RowPlan
from crossdock.formats import archive, wheel
from crossdock.formats.binary import Binary, binaries_in
from crossdock.manifest import Asset, AssetKind
from crossdock.support import files
from crossdock.support.errors import AuditError

_MOST_SHOWN = 20


def audit(
    path: Path,
    kind: AssetKind,
    plan: RowPlan,
    build_paths: Sequence[Path],
    companions: Sequence[Path] = (),
) -> Asset:
    """Describe `path` for the manifest, or raise with all that is wrong in it.

    An archive is audited as users will have it, with its `companions` unpacked over it.
    """
    requires_python = None
    facts: dict[str, object] = {}
    with files.scratch_folder() as scratch:
        tree = wheel.unpack(path, scratch) if kind == "wheel" else archive.unpack(path, scratch)
        own = set(files.walk(tree))
        for companion in companions:
            archive.unpack(companion, scratch)
        if kind == "sdist":
            metadata = wheel.headers(tree / "PKG-INFO")
            found = list(_sdist_findings(path.name, tree, metadata["Version"]))
            requires_python = metadata["Requires-Python"]
        else:
            binaries = binaries_in(tree)
            system = plan.system_of_wheel(path.name) if kind == "wheel" else plan.system
            found = list(any_tree.findings(tree, binaries, system, build_paths))
            facts = {"baseline": plan.row.baseline, "runtimes": runtimes_in(binaries, plan)}
            facts["external_libraries"] = external_libraries(binaries, system)
            facts["contents"] = (
                contents_of(tree, own, binaries, system) if kind == "archive" else None
            )
        if kind == "wheel":
            metadata = wheel.headers(wheel.dist_info(tree) / "METADATA")
            found[:0] = _wheel_findings(path.name, tree, binaries, plan)
            requires_python = metadata["Requires-Python"]
    if found:
        more = [f"and {len(found) - _MOST_SHOWN} more"] if len(found) > _MOST_SHOWN else []
        raise AuditError("\n".join([f"{path.name} fails the audit:", *found[:_MOST_SHOWN], *more]))
    if kind == "archive" and plan.system.is_portable:
        facts["verified"] = None  # there is nothing to run
    return Asset.describe(path, kind, requires_python).model_copy(update=facts)


def _sdist_findings(name: str, tree: Path, version: str) -> Iterator[str]:
    if Version(version) != parse_sdist_filename(name)[1]:
        yield f"its PKG-INFO gives the version {version}"
    if not any(map(is_licence, files.walk(tree))):
        yield "it holds no licence; add a LICENSE file to the source folder"


def _wheel_findings(
    name: str, tree: Path, binaries: Sequence[Binary], plan: RowPlan
) -> Iterator[str]:
    advice = "check the project's install() rules and the names of its components"
    if list(tree.iterdir()) == [wheel.dist_info(tree)]:
        yield f"it is empty; {advice}"
    elif not plan.system.is_portable and not plan.system.has_code(tree, binaries):
        yield f"it is empty of machine code, yet tagged for {plan.system.name}; {advice}"
    # abi3t before abi3, since it allows less.
    tag = min(parse_wheel_filename(name)[3], key=lambda tag: (tag.abi != "abi3t", str(tag)))
    provided = {symbol for binary in binaries for symbol in binary.python_exports}
    for binary in binaries:
        unknown = python_tags.unknown_imports(binary, tag, plan.system, provided)
        for finding in (*python_tags.findings(binary, tag, plan.system), *unknown):
            yield f"{binary.path.relative_to(tree)} {finding}"
