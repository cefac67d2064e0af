"""The record of a release. Notes, index, `verify` and `publish` read only this and its files."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Literal, Self

from packaging.utils import canonicalize_name
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crossdock.formats.requirements import requires_dist
from crossdock.support import files
from crossdock.support.errors import InputError

MANIFEST = "manifest.json"
CHECKSUMS = "SHA256SUMS"
NOTES = "NOTES.md"

Verified = Literal["not-run", "simulated", "emulated", "native"]
AssetKind = Literal["wheel", "archive", "sdist", "deb", "rpm", "symbols", "sbom", "installer"]
# build: bN on the main branch; version: vX.Y.Z; branch: anything else.
TagKind = Literal["build", "version", "branch"]
type Voucher = tuple[str, str | None]  # a platform, and a package of which a wheel ran there

_KINDS: tuple[AssetKind, ...] = ("sdist", "archive", "wheel", "deb", "rpm", "symbols", "sbom")
_WEAKEST_FIRST: tuple[Verified, ...] = ("not-run", "simulated", "emulated", "native")


class Record(BaseModel):
    # Keys added by a later crossdock survive a rewrite by this one.
    model_config = ConfigDict(frozen=True, extra="allow")


class Link(Record):
    text: str
    url: str  # or a document's path in the project, perhaps with an anchor

    @property
    def document(self) -> str | None:
        is_address = self.url.startswith(("http://", "https://"))
        return None if is_address else self.url.partition("#")[0]


class Contents(Record):
    programs: tuple[str, ...] = ()  # by their paths below the archive's top folder
    libraries: tuple[str, ...] = ()
    headers: int = 0
    commands: tuple[str, ...] = ()  # the programs, links to them and scripts for a user's PATH
    is_static: bool | None = None  # it needs no C library of the system's


class Asset(Record):
    name: str = Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+!-]*$")
    kind: AssetKind
    sha256: str
    size: int
    verified: Verified | None = None  # None for source, which has nothing to run
    why_not_run: str | None = None  # set where there was no machine or interpreter for it
    lacks_interpreter: bool | None = None  # no other machine has one for it either
    requires_python: str | None = None
    requires_dist: tuple[str, ...] | None = None
    baseline: str | None = None  # the oldest CPU model, where that is newer than the platform's
    runtimes: tuple[str, ...] = ()  # libraries linked into it or bundled with it
    label: str | None = None  # set for a companion, which unpacks over its row's own archive
    contents: Contents | None = None  # of an archive
    external_libraries: tuple[str, ...] | None = None  # those that it needs and users supply

    @classmethod
    def describe(cls, path: Path, kind: AssetKind, requires_python: str | None = None) -> Self:
        return cls(
            name=path.name,
            kind=kind,
            sha256=files.sha256(path),
            size=path.stat().st_size,
            verified="not-run" if kind in ("wheel", "archive") else None,
            requires_python=requires_python,
            requires_dist=(requires_dist(path) or None) if kind in ("wheel", "sdist") else None,
        )

    @property
    def project(self) -> str | None:
        """The normalised name of the Python package, if this is a wheel or an sdist."""
        if self.kind == "wheel":
            return canonicalize_name(self.name.partition("-")[0])
        return canonicalize_name(self.name.rpartition("-")[0]) if self.kind == "sdist" else None

    @property
    def version(self) -> str:
        """A wheel's or an sdist's version."""
        stem = self.name.removesuffix(".tar.gz")
        return stem.split("-")[1 if self.kind == "wheel" else -1]

    def mismatch_in(self, folder: Path) -> str | None:
        """How the file in `folder` differs from this record, if it does."""
        path = folder / self.name
        if not path.is_file():
            return f"{self.name} is missing"
        if (size := path.stat().st_size) != self.size:
            return f"{self.name} has {size} bytes, not {self.size}"
        if (sha256 := files.sha256(path)) != self.sha256:
            return f"{self.name} has the SHA-256 {sha256}, not {self.sha256}"
        return None


class Crash(Record):
    signal: str
    backtrace: tuple[str, ...] = ()
    instruction: str | None = None  # the one that the CPU lacks
    note: str | None = None  # why there is no backtrace


class Check(Record):
    file: str
    cpu: str
    how: Verified
    passed: bool
    python: str | None = None
    platform: str | None = None  # the machine's, where the file has a half for each of two
    # The file's programs and libraries, by whether this check really loaded or started them.
    loaded: tuple[str, ...] | None = None
    not_loaded: tuple[str, ...] | None = None
    imported: tuple[str, ...] | None = None  # its packages and entry points
    enable_gil: tuple[str, ...] | None = None  # imports that turned a free-threaded Python's on
    facts: dict[str, str] | None = None  # what the file said about itself
    counts: dict[str, int] | None = None  # what a simulator counted
    error: str | None = None
    command: str | None = None  # repeats the failure in `crossdock shell`
    crash: Crash | None = None

    def about(self, file: str, binaries: Collection[str]) -> Self:
        """The same run, as it bears on a file that holds only these binaries."""
        lists = {"loaded": self.loaded or (), "not_loaded": self.not_loaded or ()}
        own = {key: tuple(filter(binaries.__contains__, names)) for key, names in lists.items()}
        return self.model_copy(update={"file": file, **own})


class TargetResult(Record):
    # skipped: enabled, but left out by --only.
    status: Literal["built", "failed", "skipped", "disabled"]
    label: str
    group: str
    platform: str
    floor: str | None = None  # the oldest version of the system; a wheel's tag has its own
    note: str | None = None
    verified: Verified | None = None
    allow_not_run: bool = False
    on_index: bool = True  # False keeps its packages to GitHub
    reason: str | None = None  # why it is disabled, or why it failed
    link: str | None = None
    links: tuple[Link, ...] = ()
    files: tuple[Asset, ...] = ()
    checks: tuple[Check, ...] = ()
    tools: dict[str, str] = {}

    def failure(self) -> str | None:
        """Why the row failed, if either its status or one of its checks says that it did."""
        if self.status == "failed":
            return self.reason or "no reason was recorded"
        return _first_failure(self.checks)

    def has_failed_build(self) -> bool:
        """A build that failed before it had a file leaves a reason, and no check to show for it."""
        errors = [str(check.error) for check in self.checks if not check.passed]
        return self.status == "failed" and not any(map((self.reason or "").endswith, errors))

    def never_run(self) -> list[str]:
        """The binaries that no check of their file loaded or started."""
        loaded = {(check.file, name) for check in self.checks for name in check.loaded or ()}
        known = ((check.file, name) for check in self.checks for name in check.not_loaded or ())
        return sorted({name for file, name in known if (file, name) not in loaded})

    def unproven(self, vouchers: Collection[Voucher] = ()) -> list[Asset]:
        """The files that keep the row from being published, going by its checks alone.

        A wheel whose interpreter exists on no machine needs one for another Python to vouch for
        it: of this row, or among `vouchers`.
        """
        assets = self.checked_files()
        own = _vouchers(self.platform, assets)
        # A static library cannot be run. Its vendor's linker has to accept it instead.
        linked = {c.file for c in self.checks if c.passed and c.how == "not-run"}
        return [
            asset
            for asset in assets
            if asset.name not in linked
            if asset.verified == "not-run" and not self.allow_not_run
            if not asset.lacks_interpreter
            or not any((self.platform, asset.project) in some for some in (own, vouchers))
        ]

    def checked_files(self) -> list[Asset]:
        """Its files, each with the status that follows from the checks."""
        return [_verified(asset, self.checks) for asset in self.files]

    def is_intact_in(self, folder: Path) -> bool:
        return not any(asset.mismatch_in(folder) for asset in self.files)

    def part(self, owns: Callable[[Asset], bool]) -> Self:
        """The record of some of the files, with their checks."""
        names = {asset.name for asset in self.files if owns(asset)}
        own = self.model_copy(update={"files": tuple(a for a in self.files if a.name in names)})
        return own.with_checks(check for check in self.checks if check.file in names)

    def joined(self, later: TargetResult) -> Self:
        """With the files and checks of another build, run or machine, which replace their like."""
        assets = {asset.name: asset for asset in (*self.files, *later.files)}
        same = {asset.name for asset in self.files if asset.sha256 == assets[asset.name].sha256}
        # Only a machine of the wheel's own system knows this, whichever record came last.
        assets |= {a.name: a for a in self.files if a.lacks_interpreter and a.name in same}
        # An sdist has one check, whose CPU depends on how far it got.
        same -= {check.file for check in later.checks if assets[check.file].kind == "sdist"}
        checks = (*(check for check in self.checks if check.file in same), *later.checks)
        tools = dict(self.tools)
        for name, version in later.tools.items():
            # Where the builds got different versions, all are named, and a rebuild pins none.
            versions = {*version.split(", "), *tools.get(name, version).split(", ")}
            tools[name] = ", ".join(sorted(versions))
        ordered = sorted(assets.values(), key=lambda asset: _KINDS.index(asset.kind))
        both = self.model_copy(update={"files": tuple(ordered), "tools": tools})
        latest = {(c.file, c.cpu, c.how, c.python, c.platform): c for c in checks}
        both = both.with_checks(latest.values())
        if failed := next((r for r in (self, later) if r.has_failed_build()), None):
            return both.model_copy(update={"status": "failed", "reason": failed.reason})
        return both

    def with_checks(self, checks: Iterable[Check]) -> Self:
        """Record smoke checks, and what follows from them for each file and for the row."""
        checks = tuple(checks)
        assets = tuple(_verified(asset, checks) for asset in self.files)
        levels = [asset.verified for asset in assets if asset.verified]
        failure = _first_failure(checks)
        update = {
            "status": "failed" if failure else "built",
            "reason": failure,
            "verified": min(levels, key=_WEAKEST_FIRST.index, default=None),
            "files": assets,
            "checks": checks,
        }
        return self.model_copy(update=update)


def _first_failure(checks: Iterable[Check]) -> str | None:
    return next((f"{c.file} on {c.cpu}: {c.error}" for c in checks if not c.passed), None)


def vouchers_in(targets: Iterable[TargetResult]) -> set[Voucher]:
    return {*_vouchers(target.platform, target.checked_files()) for target in targets}


def _vouchers(platform: str, assets: Iterable[Asset]) -> set[Voucher]:
    return {(platform, a.project) for a in assets if a.kind == "wheel" and a.verified != "not-run"}


def _verified(asset: Asset, checks: tuple[Check, ...]) -> Asset:
    level = _verification(asset, checks)
    excuses = {} if level == "not-run" else dict.fromkeys(("why_not_run", "lacks_interpreter"))
    return asset.model_copy(update={"verified": level, **excuses})


def _verification(asset: Asset, checks: tuple[Check, ...]) -> Verified | None:
    if asset.verified is None:
        return None
    own = [check for check in checks if check.file == asset.name and check.passed]
    binaries = {
        name for check in own for name in (*(check.loaded or ()), *(check.not_loaded or ()))
    }
    each = [[check for check in own if name in (check.loaded or ())] for name in binaries]
    # A file is as well tested as its least-run binary.
    return min(map(_strongest, each or [own]), key=_WEAKEST_FIRST.index)


def _strongest(checks: list[Check]) -> Verified:
    ways = {check.how for check in checks}
    # A stand-in that took part is never hidden behind a stronger run of another code path.
    if "simulated" in ways:
        return "simulated"
    return max(ways, key=_WEAKEST_FIRST.index, default="not-run")


class Group(Record):
    name: str
    reason: str | None = None  # set when the whole group is disabled
    link: str | None = None


class Manifest(Record):
    format: Literal[1] = 1
    name: str
    tag: str
    tag_kind: TagKind
    version: str | None = None
    description: str | None = None
    links: tuple[Link, ...] = ()
    commit: str | None = None  # None for a folder with no git history
    dirty: bool
    source_digest: str
    matrix_digest: str
    notes_template: str | None = None  # from the project's folder
    groups: tuple[Group, ...]
    targets: dict[str, TargetResult]
    sbom: Asset | None = None
    download_url: str | None = None  # where the installers look for the files; it ends with /
    installers: tuple[Asset, ...] = ()

    def assets(self) -> Iterator[Asset]:
        """The files of every row that has not failed, their bill of materials and installers."""
        for target in self.targets.values():
            if target.status == "built":
                yield from target.files
        if self.sbom:
            yield self.sbom
        yield from self.installers

    def checksums(self) -> str:
        """The text of SHA256SUMS."""
        assets = sorted(self.assets(), key=lambda asset: asset.name)
        return "".join(f"{asset.sha256}  {asset.name}\n" for asset in assets)

    def same_inputs(self, other: Manifest) -> bool:
        return self.other_input(other) is None

    def other_input(self, wanted: Manifest) -> str | None:
        """The first way in which this was not made from what `wanted` was."""
        for key in ("commit", "tag", "matrix_digest", "source_digest", "version"):
            ours, theirs = getattr(self, key), getattr(wanted, key)
            if ours != theirs and key.endswith("_digest"):
                return f"it was made from another {key.removesuffix('_digest')}"
            if ours != theirs:
                return f"it has another {key}: {ours}, not {theirs}"
        return None

    def to_json(self) -> str:
        return self.model_dump_json(indent=2, exclude_none=True) + "\n"

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError) as error:
            raise InputError(f"cannot read {path}: {error}") from error
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "its text"
            raise InputError(
                f"{path} is not a format 1 manifest: {where}: {first['msg']}"
            ) from None
