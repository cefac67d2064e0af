"""What a release will consist of: its tag, its rows and every file name. Nothing is written."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from packaging.version import Version

from crossdock.hardware.cpus import build_tag
from crossdock.manifest import Group, Link, Manifest, TargetResult
from crossdock.matrix.checks import check_entries
from crossdock.matrix.loading import Entry, read_entries
from crossdock.matrix.model import Disabled, Matrix, Row
from crossdock.matrix.problems import Problems, unknown
from crossdock.platforms import ANY, PLATFORMS, Platform
from crossdock.source.identity import Identity, identify
from crossdock.source.project import Project, read_version_file
from crossdock.support.cache.keys import digest
from crossdock.support.errors import InputError

# Stands in a file name for a version that only the project's build can work out.
UNKNOWN_VERSION = "{version}"
_NAMING_KEYS = (
    *("artifacts", "source", "platform", "glibc", "min-os"),
    *("python", "disabled", "archive-name", "baseline"),
)


@dataclass(frozen=True)
class RowPlan:
    row: Row
    group: str
    disabled: Disabled | None = None
    project: Project | None = None
    version: str | None = None
    archive: str | None = None
    companions: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.row.id

    @property
    def platform(self) -> Platform:
        return PLATFORMS[self.row.platform or ANY.name]

    @property
    def os_floor(self) -> str:
        """The oldest system that the artifacts claim; on Linux, a glibc version."""
        claimed = self.row.glibc if self.platform.family == "linux" else self.row.min_os
        return claimed or self._default_floor

    @property
    def _default_floor(self) -> str:
        oldest = self.platform.oldest_os
        if self.platform.family != "linux":
            return oldest
        # The glibc of Debian's libraries, or of cibuildwheel's images. Both took up riscv64 late.
        is_riscv = self.platform.arch == "riscv64"
        if self.row.packages:
            return "2.41" if is_riscv else "2.36"
        if self.row.builder == "cibuildwheel":
            return "2.39" if is_riscv else "2.28"
        return oldest

    @property
    def wheel_platform(self) -> str:
        return self.platform.wheel_tag(self.os_floor)

    @property
    def wheels(self) -> tuple[str, ...]:
        if not self.project or "wheel" not in self.row.artifacts:
            return ()
        tags = dict.fromkeys(self.project.wheel_tags(self.pythons).values())
        if self.platform is ANY:
            tags = {"py3-none": None}
        return tuple(self.wheel_name(self._package, tag) for tag in tags)

    def wheel_name(self, package: str, tag: str) -> str:
        if not self.row.baseline:
            return f"{package}-{tag}-{self.wheel_platform}.whl"
        # manylinux would promise every CPU. PyPI refuses this tag, and pip prefers any other.
        return f"{package}-{build_tag(self.row.baseline)}-{tag}-linux_{self.platform.arch}.whl"

    @property
    def pythons(self) -> list[str]:
        is_chosen = "python" in self.row.model_fields_set
        return sorted(set(self.row.python), key=Version) if is_chosen else [self.platform.python]

    @property
    def sdist(self) -> str | None:
        return f"{self._package}.tar.gz" if self.project and "sdist" in self.row.artifacts else None

    @property
    def file_names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.archive, *self.companions, *self.wheels, self.sdist)))

    @property
    def cpus(self) -> dict[str, tuple[str, ...]]:
        """Each CPU model to run on, with the lines expected there. The baseline comes first."""
        if self.platform is ANY:
            return {"host": self.row.smoke.expect}
        defaults = (self.row.baseline,) if self.row.baseline else self.platform.cpus
        models = {defaults[0]: (), **(self.row.smoke.cpus or dict.fromkeys(defaults, ()))}
        if self.platform.family in ("macos", "windows"):
            models.setdefault("host", ())
        return {name: (*self.row.smoke.expect, *lines) for name, lines in models.items()}

    def is_external(self, library: str) -> bool:
        """Whether the row leaves it to users to supply this library."""
        return any(fnmatchcase(library, glob) for glob in self.row.external_libraries)

    @property
    def _package(self) -> str:
        assert self.project
        return f"{self.project.name}-{self.version or UNKNOWN_VERSION}"

    def unbuilt(self) -> TargetResult:
        """The row's place in the manifest before anything has happened to it."""
        return TargetResult(
            status="disabled" if self.disabled else "skipped",
            label=self.row.label or self.id,
            group=self.group,
            platform=self.platform.name,
            allow_not_run=self.row.smoke.allow_not_run,
            on_index=self.row.on_index,
            reason=self.disabled.reason if self.disabled else None,
            link=self.disabled.link if self.disabled else None,
            links=tuple(Link(text=link.text, url=link.url) for link in self.row.links),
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

    def empty_manifest(self, source_digest: str) -> Manifest:
        return Manifest(
            name=self.matrix.name,
            tag=self.tag,
            tag_kind=self.identity.kind,
            version=self.version,
            commit=self.identity.commit,
            dirty=self.identity.dirty,
            source_digest=source_digest,
            matrix_digest=digest(self.matrix.model_dump(mode="json")),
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
    rows = _plan_rows(entries, root, matrix.name if matrix else "NAME", identity, problems)
    if problems.found or not matrix:
        raise problems.error()
    if refusal:
        raise refusal
    return Plan(matrix, root, out, identity, rows)


def _check_output_folder(root: Path, out: Path) -> None:
    if root.is_relative_to(out):
        raise InputError(f"--out {out} holds the project itself; name a folder of its own")
    if file := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise InputError(f"cannot write into {out}: {file} is a file; give another --out")


def _plan_rows(
    entries: Sequence[Entry], root: Path, name: str, identity: Identity, problems: Problems
) -> tuple[RowPlan, ...]:
    read_project = cache(Project.read)
    read_version = cache(read_version_file)
    makers: dict[str, Entry] = {}
    rows = []
    for entry in entries:
        row, source = entry.row, root / entry.row.source
        planned = partial(RowPlan, row, entry.group.name, entry.disabled)
        if entry.disabled or not row.platform or not entry.intact(*_NAMING_KEYS):
            rows.append(planned())
            continue
        blamed = "source"
        try:
            project = read_project(source) if set(row.artifacts) - {"archive"} else None
            _check_source(row, source, project)
            version = project.version if project else None
            if row.version_file:
                blamed = "version-file"
                version = identity.package_version(read_version(source / row.version_file))
            if project and "wheel" in row.artifacts:
                blamed = "python"
                _check_pythons(planned(project))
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
        if len(set(rows[-1].file_names)) < len(rows[-1].file_names):
            problems.add(entry.line, f"'{row.id}' names two of its files alike; rename one")
        for file_name in rows[-1].file_names:
            other = makers.setdefault(file_name.lower(), entry)
            if other.row.id.lower() != row.id.lower():
                problems.add(entry.line, _collision(file_name, entry, other))
    return tuple(rows)


def _check_source(row: Row, source: Path, project: Project | None) -> None:
    if not source.is_dir():
        raise InputError(f"there is no folder {source}; correct 'source'")
    if row.platform == ANY.name or row.builder != "cmake":
        return
    if not (source / "CMakeLists.txt").is_file() and not project:
        raise InputError(f"{source} has no CMakeLists.txt; set 'source' to the folder that has")
    if project and "wheel" in row.artifacts and not project.uses_scikit_build:
        raise InputError(
            f"{source} is not built by scikit-build-core; use 'builder: cibuildwheel' for it"
        )


def _check_pythons(row: RowPlan) -> None:
    assert row.project
    if refused := [python for python in row.pythons if not row.project.supports(python)]:
        raise InputError(
            f"'{row.id}' is for Python {refused[0]}, but the project requires "
            f"{row.project.requires_python}; set 'python' to a version that it takes"
        )


def _collision(file_name: str, entry: Entry, other: Entry) -> str:
    is_archive = not file_name.endswith(".whl") and "archive" in entry.row.artifacts
    advice = "give one its own 'archive-name'" if is_archive else "drop it from one's 'artifacts'"
    return (
        f"'{entry.row.id}' and '{other.row.id}' (line {other.line}) would both produce "
        f"{file_name}; {advice}"
    )
