"""What a release will consist of: its tag, its rows and every file name. Nothing is written."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from crossdock.build import sdks
from crossdock.build.refusals import refusals
from crossdock.build.rows import Build, RowPlan
from crossdock.manifest import Group, Link, Manifest
from crossdock.matrix.checks import check_entries
from crossdock.matrix.loading import Entry, read_entries
from crossdock.matrix.model import Matrix
from crossdock.matrix.problems import Problems, unknown
from crossdock.source import about
from crossdock.source.completeness import require_complete
from crossdock.source.identity import Identity, identify
from crossdock.source.project import Project, read_version_file
from crossdock.support import files
from crossdock.support.cache.keys import digest
from crossdock.support.errors import InputError
from crossdock.systems import PLATFORMS, host_platform
lazy from crossdock.build.workspace import Workspace, open_workspace

_NAMING_KEYS = (
    *("artifacts", "source", "platform", "glibc", "min-os"),
    *("python", "disabled", "archive-name", "baseline"),
)


@dataclass(frozen=True)
class Plan:
    matrix: Matrix
    root: Path  # the folder that holds the matrix
    out: Path
    identity: Identity
    rows: tuple[RowPlan, ...]

    @property
    def tag(self) -> str:
        return self.identity.tag

    @property
    def version(self) -> str | None:
        return next((row.version for row in self.rows if row.version), None)

    @property
    def _main_source(self) -> str:
        return next((row.row.source for row in self.rows if not row.disabled), ".")

    def select(self, only: Collection[str] | None) -> list[RowPlan]:
        """The enabled rows, or those of them that `only` names."""
        by_id = {row.id.lower(): row for row in self.rows}
        for name in only or ():
            if not (row := by_id.get(name.lower())):
                raise InputError(f"--only names an {unknown('row', name, by_id)}")
            if row.disabled:
                raise InputError(f"--only names {row.id}, which is disabled: {row.disabled.reason}")
        wanted = by_id.keys() if only is None else {name.lower() for name in only}
        rows = [row for key, row in by_id.items() if key in wanted and not row.disabled]
        if not rows:
            raise InputError("there is no row to build; enable one in the matrix or in --only")
        return rows

    def builds(self, only: Collection[str] | None, pythons: Collection[str] | None) -> list[Build]:
        """Those of the selected rows, less the wheels that serve none of `pythons`."""
        builds = [build for row in self.select(only) for build in row.builds]
        if pythons is None:
            return builds
        known = {str(python): python for build in builds for python in build.pythons}
        for name in pythons:
            if name.lower() not in known:
                have = ", ".join(sorted(known)) or "no wheels"
                raise InputError(f"--python names {name[:100]}, but these rows have {have}")
        wanted = {known[name.lower()] for name in pythons}
        narrowed = (replace(b, chosen=tuple(sorted(wanted & {*b.pythons}))) for b in builds)
        return [build for build in narrowed if build.chosen or not build.pythons]

    @contextmanager
    def workspace(
        self, builds: Sequence[Build] = (), use_cache: bool = True
    ) -> Iterator[Workspace]:
        """Freeze the source for `builds`. Without `use_cache`, their objects are forgotten."""
        with open_workspace(self.matrix.name, self.root, self.out, self.identity) as workspace:
            rows = (build.plan.wheel_row or build.plan for build in builds if not use_cache)
            for platform in {part.name for row in rows for part in (row.system, *row.system.parts)}:
                files.remove(workspace.objects(platform))
            yield workspace

    def empty_manifest(self, source_digest: str) -> Manifest:
        source = self._main_source
        links = [Link(**link.model_dump()) for link in self.matrix.links]
        return Manifest(
            name=self.matrix.name,
            tag=self.tag,
            tag_kind=self.identity.kind,
            version=self.version,
            description=self.matrix.description or about.description(self.root / source),
            links=tuple(links or about.links(self.root, source)),
            commit=self.identity.commit,
            dirty=self.identity.dirty,
            source_digest=source_digest,
            # Without the defaults, which a later version adds to.
            matrix_digest=digest(self.matrix.model_dump(mode="json", exclude_unset=True)),
            notes_template=self.matrix.notes_template,
            groups=tuple(
                Group(name=group.name, **(group.disabled.model_dump() if group.disabled else {}))
                for group in self.matrix.groups
            ),
            targets={row.id: row.unbuilt() for row in self.rows},
        )


def make_plan(
    matrix_path: Path = Path("matrix.yaml"), tag: str | None = None, out: Path | None = None
) -> Plan:
    """Check the matrix and plan HEAD's release. `out` defaults to `dist` next to the matrix."""
    problems = Problems(matrix_path)
    matrix, entries = read_entries(matrix_path, problems)
    check_entries(entries, problems)
    root = matrix_path.parent.resolve()
    out = (out or root / "dist").resolve()
    refusal = None
    try:
        _check_output_folder(root, out)
        identity = identify(root, out, matrix.main_branch if matrix else None, tag)
    except InputError as error:
        # Mistakes in the matrix come first, and finding them all takes some tag.
        identity, refusal = Identity("b1"), error
    if not (problems.found or refusal):
        require_complete(root, out)
    rows = _plan_rows(entries, root, matrix, identity, problems)
    if problems.found or not matrix:
        raise problems.error()
    if refusal:
        raise refusal
    _check_documents(matrix, rows, root)
    return Plan(matrix, root, out, identity, rows)


def _check_documents(matrix: Matrix, rows: Sequence[RowPlan], root: Path) -> None:
    for link in (*matrix.links, *(link for row in rows for link in row.row.links)):
        if (path := Link(**link.model_dump()).document) and not (root / path).is_file():
            advice = "give a path from the matrix's folder, or a whole http(s) address"
            raise InputError(f"the link {link.text!r} leads to {path}, which is missing; {advice}")


def _check_output_folder(root: Path, out: Path) -> None:
    if root.is_relative_to(out):
        raise InputError(f"--out {out} holds the project itself; name a folder of its own")
    if file := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise InputError(f"cannot write into {out}: {file} is a file; give another --out")


def _plan_rows(
    entries: Sequence[Entry],
    root: Path,
    matrix: Matrix | None,
    identity: Identity,
    problems: Problems,
) -> tuple[RowPlan, ...]:
    name, description = (matrix.name, matrix.description) if matrix else ("NAME", None)
    read_project = cache(Project.read)
    read_version = cache(read_version_file)
    makers: dict[str, Entry] = {}
    rows = []
    for entry in entries:
        row, source = entry.row, root / entry.row.source
        stem = f"{name}-{identity.tag}-debug-{row.id}"
        planned = partial(RowPlan, row, entry.group.name, entry.disabled, symbols_stem=stem)
        if entry.disabled or not row.platform or not entry.intact(*_NAMING_KEYS):
            rows.append(planned())
            continue
        if row.linux_packages.formats:
            planned = partial(planned, summary=description or about.description(source) or name)
        blamed = "source"
        try:
            if not source.is_dir():
                raise InputError(f"there is no folder {source}; correct 'source'")
            project = read_project(source) if set(row.artifacts) - {"archive"} else None
            project = project and project.given(row.config_settings)
            if project and not project.name:
                project = replace(project, name=name.lower().replace("-", "_"))
            version = project.version if project else None
            if row.version_file:
                blamed = "version-file"
                version = identity.package_version(read_version(source / row.version_file))
        except InputError as error:
            problems.add(entry.line_of(blamed), str(error))
            continue
        own = row.archive_name or PLATFORMS[row.platform].archive_name
        templates = (own, *(companion.archive_name for companion in row.companions))
        archive, *companions = (t.format(name=name, tag=identity.tag, id=row.id) for t in templates)
        if "archive" in row.artifacts:
            rows.append(planned(project, version, archive, tuple(companions)))
        else:
            rows.append(planned(project, version))
        if entry.intact("builder", "toolchain", "commands"):
            for setting, message in refusals(rows[-1], root):
                problems.add(entry.line_of(setting), message)
        if rows[-1].linux_packages and len(row.linux_packages.name_for(name)) < 2:
            advice = "give it a 'name' of two letters or more"
            problems.add(entry.line_of("linux-packages"), f"'{name}' cannot name a deb; {advice}")
        if len(set(rows[-1].file_names)) < len(rows[-1].file_names):
            problems.add(entry.line, f"'{row.id}' names two of its files alike; rename one")
        for file_name in rows[-1].file_names:
            other = makers.setdefault(file_name.lower(), entry)
            if other.row.id.lower() != row.id.lower():
                problems.add(entry.line, _collision(file_name, entry, other))
    return _with_wheel_rows(rows)


def _with_wheel_rows(rows: list[RowPlan]) -> tuple[RowPlan, ...]:
    """Give each sdist the row whose wheel is the quickest to build from it and to run."""

    def cost(row: RowPlan) -> tuple[bool, ...]:
        is_foreign = row.run_on.name != host_platform().name
        return not row.row.is_cross_built, not row.run_on.can_build, is_foreign

    usable = [row for row in rows if row.wheels and not sdks.required_by(row.row)]
    usable = [row for row in usable if row.row.builder != "cibuildwheel" or _is_plain_linux(row)]
    best = {row.row.source: row for row in sorted(usable, key=cost)[::-1]}
    return tuple(replace(r, wheel_row=best.get(r.row.source)) if r.sdist else r for r in rows)


def _is_plain_linux(row: RowPlan) -> bool:
    """cibuildwheel builds its wheels on Linux, for a CPython that is at hand there."""
    return bool(row.system.image_floor) and not any(python.is_pypy for python in row.pythons)


def _collision(file_name: str, entry: Entry, other: Entry) -> str:
    is_archive = not file_name.endswith(".whl") and "archive" in entry.row.artifacts
    advice = "give one its own 'archive-name'" if is_archive else "drop it from one's 'artifacts'"
    return (
        f"'{entry.row.id}' and '{other.row.id}' (line {other.line}) would both produce "
        f"{file_name}; {advice}"
    )
