"""Finds a row's files in the output folder, and opens them as its checks did."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crossdock.build import symbols
from crossdock.build.rows import Build, RowPlan
from crossdock.check.archive import UnpackedArchive, program_in
from crossdock.check.checks import archives_of, runnable_here
from crossdock.check.shell import Shell
from crossdock.check.wheel import InstalledWheel
from crossdock.formats import archive, wheel
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import XCODE, Cpu
from crossdock.manifest import TargetResult
from crossdock.matrix.problems import unknown
from crossdock.plan import Plan
from crossdock.python.spec import PythonSpec
from crossdock.release import output
from crossdock.runners import gdb
from crossdock.runners.selection import can_run
from crossdock.source import staging
from crossdock.support import activity, files
from crossdock.support.errors import InputError
from crossdock.systems import host_platform


@dataclass(frozen=True)
class Request:
    row: str
    words: Sequence[str] = ()
    python: str | None = None
    cpu: str | None = None
    archive: bool = False
    gdb: bool = False


def open_shell(plan: Plan, request: Request) -> int:
    """Gives the exit status. What is not named is what failed, or else the row's first."""
    row = _row(plan, request)
    cpu = _named_cpu(row, request.cpu) if request.cpu else None
    with files.scratch_folder() as copies, files.scratch_folder() as scratch:
        # It works on copies, so that a release can run while the shell is open.
        with plan.workspace() as workspace:
            folder, result = _built(plan, row, workspace.source_digest)
            build, python, name = _choose(row, result, request, folder)
            part = result.part(build.owns)
            if not part.is_intact_in(folder):
                raise InputError(f"{row.id}'s files in {folder} have changed; {_build_it(row)}")
            staging.copy(workspace.source, workspace.listing, copies / "source")
            if (kept := symbols.restored(build, part, folder, workspace)).is_dir():
                kept.copy(copies / "symbols")
        failed = (c.cpu for c in part.checks if c.file == name and not c.passed)
        usable = runnable_here(row)
        cpu = cpu or CPUS[next(filter(usable.__contains__, failed), usable[0])]
        if request.gdb and not gdb.can_debug(cpu, row.run_on):
            raise InputError(f"there is no gdb for {cpu.name}; it is for Linux and Android rows")
        if request.gdb and build.has_symbols and not (copies / "symbols").is_dir():
            activity.step(f"its symbols are not in the cache; {_build_it(row)} to get them")
        found, smoke = (
            gdb.Symbols(copies / "symbols", copies / "source", workspace.prefix),
            row.row.smoke,
        )
        if python:
            installed = InstalledWheel.create(row, folder / name, python, scratch)
            shell = Shell(row, installed, f"{name} in Python {python}", smoke.wheel, found)
        else:
            unpacked = UnpackedArchive.create(row, archives_of(part, folder), scratch)
            shell = Shell(row, unpacked, name, smoke.archive, found)
        return shell.run(cpu, request.words, request.gdb)


def _row(plan: Plan, request: Request) -> RowPlan:
    by_id = {row.id.lower(): row for row in plan.rows}
    if not (row := by_id.get(request.row.lower())):
        raise InputError(unknown("row", request.row, by_id))
    if row.disabled:
        raise InputError(f"{row.id} is disabled: {row.disabled.reason}")
    if not (row.wheels or row.archive):
        raise InputError(f"{row.id} has only an sdist; name a row with a wheel or an archive")
    if not host_platform().can_build:
        raise InputError(f"`crossdock shell` needs Linux, and this is {host_platform().name}")
    if not runnable_here(row):
        raise InputError(f"{row.id} is for {row.system.name}, which this machine cannot run")
    if request.archive and not row.archive:
        raise InputError(f"{row.id} has no archive; drop --archive")
    if request.archive and request.python:
        raise InputError("an archive has no Python; drop --archive or --python")
    if request.python:
        plan.builds([row.id], [request.python])
    return row


def _named_cpu(row: RowPlan, name: str) -> Cpu:
    """Any model of the row's platform, and not only those that the row is checked on."""
    models = (*row.run_on.models, *(CPUS[own] for own in ("host", *row.cpus)))
    usable = {cpu.name: cpu for cpu in models if cpu is not XCODE and can_run(cpu, row.system)}
    if name.lower() in usable:
        return usable[name.lower()]
    if name.lower() in CPUS:
        raise InputError(f"{row.id} cannot run on {name}; choose from {', '.join(usable)}")
    raise InputError(unknown("CPU", name, usable))


def _built(plan: Plan, row: RowPlan, source_digest: str) -> tuple[Path, TargetResult]:
    wanted = plan.empty_manifest(source_digest)
    # A failed run may have been written next to a better one.
    for folder, manifest in reversed([*output.releases(plan.out, wanted, any_checkout=True)]):
        if manifest.targets[row.id].files:
            return folder, manifest.targets[row.id]
    raise InputError(f"{plan.out} has no build of {row.id} from this source; {_build_it(row)}")


def _choose(
    row: RowPlan, result: TargetResult, request: Request, folder: Path
) -> tuple[Build, PythonSpec | None, str]:
    """The build, the Python for a wheel, and the file's name."""
    choices: list[tuple[Build, PythonSpec | None, str]] = [
        (build, python, asset.name)
        for build in row.builds
        for asset in result.part(build.owns).files
        for python in build.pythons
        if asset.kind == "wheel" and wheel.serves(asset.name, str(python))
        if row.can_test(asset.name) and (request.python or str(python)).lower() == str(python)
    ]
    archives = [
        (build, None, asset.name)
        for build in row.builds
        for asset in result.part(build.owns).files
        if asset.name == row.archive and not request.python
    ]
    first = request.words[0] if request.words else ""
    if request.archive or ("/" in first and archives and _holds(folder / archives[0][2], first)):
        choices = [*archives]
    elif not (first and choices):
        choices += archives
    if not choices:
        what = "archive" if request.archive else "wheel that can be run here"
        what += f" in Python {request.python}" if request.python else ""
        raise InputError(f"{folder} has no {what} for {row.id}; {_build_it(row)}")
    failed = {(check.file, check.python) for check in result.checks if not check.passed}
    return min(choices, key=lambda c: (c[2], c[1] and str(c[1])) not in failed)


def _holds(path: Path, program: str) -> bool:
    with files.scratch_folder() as scratch:
        return path.is_file() and bool(program_in(archive.unpack(path, scratch), program))


def _build_it(row: RowPlan) -> str:
    return f"run `crossdock build --only {row.id}`"
