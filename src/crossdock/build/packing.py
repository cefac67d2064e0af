"""From what a builder made to the row's files."""

import filecmp
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crossdock.build import sdks, symbols
from crossdock.build.job import Built, Job
from crossdock.build.licence import add_licence, is_licence
from crossdock.build.relocation import forget_build_paths, relocate
from crossdock.build.rows import RowPlan
from crossdock.build.workspace import Workspace
from crossdock.formats import archive, wheel
from crossdock.manifest import AssetKind
from crossdock.matrix.model import Companion
from crossdock.support import files
from crossdock.support.errors import AuditError


@dataclass(frozen=True)
class Packed:
    path: Path
    kind: AssetKind
    label: str | None = None  # set for a companion and for debug symbols, which are not audited


def pack(job: Job, built: Built, workspace: Workspace, products: Path) -> Iterator[Packed]:
    row, time = job.build.plan, workspace.identity.time
    top, kept = f"{workspace.name}-{workspace.identity.tag}", symbols.folder_in(products)
    sources = {Path("source", workspace.prefix, name) for name in workspace.listing}
    if built.installed and row.archive:
        relocate(built.installed, built.prefix)
        job.system.repair_archive(built.installed, job.toolchain)
        symbols.collect(built.installed, job.tree.parent, kept, sources)
        add_licence(built.installed, row.row.license, job.source, job.root)
        archive.pack(built.installed, top, products / row.archive, time)
        yield Packed(products / row.archive, "archive")
        for companion, name in zip(row.row.companions, row.companions, strict=True):
            with files.scratch_folder() as scratch:
                _gather(companion, job, scratch)
                archive.pack(scratch, top, products / name, time)
            yield Packed(products / name, "archive", companion.label)
    for made in built.wheels:
        name, version, *tags, platform = made.stem.split("-")
        _require_version(version, row)
        path = products / row.wheel_name(f"{name.lower()}-{version}", "-".join(tags), platform)
        with files.scratch_folder() as scratch:
            tree = job.system.repair_wheel(made, scratch, job.toolchain)
            relocate(tree, _top_of_wheel(built.prefix))
            forget_build_paths(tree, job.tree)
            symbols.collect(tree, job.tree.parent, kept, sources)
            _add_missing_licences(tree, job)
            wheel.pack(tree, path, time)
        yield Packed(path, "wheel")
    if asset := job.build.symbols_archive:
        symbols.pack(kept, products / asset, time)
        part = job.build.name.partition("@")[2]
        which = f" ({part})" if asset.endswith(f"-{part}.tar.gz") else ""
        yield Packed(products / asset, "symbols", f"debug symbols{which}")
    if built.sdist:
        _require_version(built.sdist.name.removesuffix(".tar.gz").rpartition("-")[2], row)
        # Not every back end leaves the clock and the user out of it.
        with files.scratch_folder() as scratch:
            tree = archive.unpack(built.sdist, scratch)
            archive.pack(tree, tree.name, products / built.sdist.name, time)
        yield Packed(products / built.sdist.name, "sdist")


def _add_missing_licences(tree: Path, job: Job) -> None:
    info = wheel.dist_info(tree)
    shipped = {path.read_bytes() for path in files.walk(info) if path.is_file()}
    named = [job.source / name for name in job.row.license]
    missing = [str(p) for p in named if not (p.is_file() and p.read_bytes() in shipped)]
    if missing or not (named or any(map(is_licence, files.walk(tree)))):
        (info / "licenses").mkdir(exist_ok=True)
        add_licence(info / "licenses", missing, job.source, job.root)


def _top_of_wheel(prefix: Path | None) -> Path | None:
    """A wheel's prefix may be a package's folder in it."""
    folders = (prefix, *prefix.parents) if prefix else ()
    return next((folder for folder in folders if folder.name in ("platlib", "purelib")), None)


def _gather(companion: Companion, job: Job, tree: Path) -> None:
    folder = tree / companion.folder
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in companion.files:
        base, glob = sdks.split(pattern, job.row, job.source)
        if not (matches := sorted(path for path in base.glob(glob) if path.is_file())):
            raise AuditError(f"nothing matches {pattern}; correct the companion's 'files'")
        for path in matches:
            if (folder / path.name).exists() and not filecmp.cmp(path, folder / path.name, False):
                raise AuditError(f"a companion's 'files' match two that are named {path.name}")
            (folder / path.name).unlink(missing_ok=True)
            is_alias = path.is_symlink() and path.parent / path.readlink().name in matches
            shutil.copy(path, folder, follow_symlinks=not is_alias)


def _require_version(built: str, row: RowPlan) -> None:
    if row.version not in (None, built):
        raise AuditError(
            f"the build gave the version {built}, not {row.version}; "
            f"pyproject.toml must read its version from {row.row.version_file or 'itself'}"
        )
