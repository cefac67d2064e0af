"""Python packages for the target: wheels where there are any, else Debian's builds or sdists."""

import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from crossdock.fetch import python_env
from crossdock.formats import wheel
from crossdock.formats.binary import binaries_in
from crossdock.python import sources as pythons
from crossdock.python.spec import PythonSpec
from crossdock.python.target_root import target_root
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.support.errors import CommandError, ToolError, UnknownPackageError
from crossdock.systems import host_platform
from crossdock.systems.base import System

# Later NumPy wheels need x86-64-v2, and refuse to start on the baseline CPU.
_CONSTRAINTS = {"x64": "numpy<2.4"}
# What they made would be for this machine. Without them, a build fails at once or goes pure.
_NO_COMPILERS = dict.fromkeys(("CC", "CXX", "FC", "RUSTC"), "false")


class UnavailableError(ToolError):
    """A package exists in no form that suits the target."""


@dataclass(frozen=True)
class Dependencies:
    folder: Path | None = None  # for sys.path; their scripts are in its bin/
    debian_packages: tuple[str, ...] = ()


def required_by(
    site: Path, platform: System, version: PythonSpec, extras: Iterable[str]
) -> Iterator[str]:
    """What the packages in `site` need on the target."""
    for installed in distributions(path=[str(site)]):
        chosen, more = set[str](), set(extras)
        while True:
            chosen |= more
            texts = list(applicable(installed.requires or (), platform, version, chosen))
            # One extra may name others of the same package.
            name = canonicalize_name(installed.name)
            own = (r for r in map(Requirement, texts) if canonicalize_name(r.name) == name)
            if (more := {extra for requirement in own for extra in requirement.extras}) <= chosen:
                break
        yield from texts


def applicable(
    requirements: Iterable[str], platform: System, version: PythonSpec, extras: Iterable[str] = ()
) -> Iterator[str]:
    """Those whose markers hold on the target."""
    target = {"platform_machine": platform.processor, "python_version": version.version}
    target |= platform.markers
    target |= (
        {"platform_python_implementation": "PyPy", "implementation_name": "pypy"}
        if version.is_pypy
        else {}
    )
    target["python_full_version"] = target["implementation_version"] = f"{version.version}.99"
    for requirement in map(Requirement, requirements):
        marker, requirement.marker = requirement.marker, None
        if not marker or any(marker.evaluate(target | {"extra": e}) for e in ("", *extras)):
            yield str(requirement)


def provide(
    platform: System,
    version: PythonSpec,
    target: process.Command,
    wanted: Collection[str],
    without: Collection[str],
) -> Dependencies:
    """`target` is the options from which uv learns the target's tags and markers."""
    if not wanted:
        return Dependencies()

    def fill(folder: Path) -> None:
        with files.scratch_folder() as own_wheels:
            resolver = _Resolver(platform, version, target, set(without), own_wheels)
            resolver.fill(sorted(wanted), files.fresh_folder(folder / "site"))
        (folder / "debian.json").write_text(json.dumps(sorted(resolver.from_debian)))

    key = short_digest(platform.name, str(version), sorted(wanted), sorted(without))
    what = f"the test dependencies for {platform.name}"
    folder = store.provide(f"test-requirements-{key}", what, fill)
    return Dependencies(folder / "site", tuple(json.loads((folder / "debian.json").read_text())))


@dataclass
class _Resolver:
    platform: System
    version: PythonSpec
    target: process.Command
    excluded: set[str]
    own_wheels: Path  # made here from sdists
    from_debian: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)

    def fill(self, wanted: Sequence[str], site: Path) -> None:
        if not self.refusal(wanted, site):
            return
        for text in wanted:
            self.settle(Requirement(text), [])
        if refusal := self.refusal(wanted, site):
            raise self.error(", ".join(wanted), [], refusal)

    def settle(self, requirement: Requirement, needed_by: list[str]) -> None:
        """Find another source for the package, or for those below it that lack a wheel."""
        name, text = canonicalize_name(requirement.name), str(requirement)
        if name in self.excluded or text in self.seen:
            return
        self.seen.add(text)
        with files.scratch_folder() as site:
            if not (refusal := self.refusal([text], site, "--dry-run")):
                return
            if self.take_from_debian(requirement):
                return
            if self.refusal([text], site, "--no-deps") and not self.build_pure(requirement, site):
                raise self.error(name, needed_by, refusal)
            below = list(required_by(site, self.platform, self.version, requirement.extras))
        for other in below:
            self.settle(Requirement(other), [name, *needed_by])

    def refusal(self, wanted: Sequence[str], site: Path, *options: str) -> str | None:
        """Install from wheels alone, or give uv's reason why that cannot be done."""
        # A Mac or a Windows PC has its own compiler for an sdist, and no old CPU to start on.
        is_linux = host_platform().can_build
        options += ("--only-binary=:all:",) * is_linux
        with files.scratch_folder() as scratch:
            (scratch / "excluded").write_text("\n".join(self.excluded))
            (scratch / "constraints").write_text(
                _CONSTRAINTS.get(self.platform.arch.name, "") * is_linux
            )
            try:
                python_env.uv(
                    *("pip", "install", *self.target, "--target", site),
                    *("--excludes", (scratch / "excluded").as_uri()),
                    *("--constraints", (scratch / "constraints").as_uri()),
                    *("--find-links", self.own_wheels.as_uri(), *options, "--", *wanted),
                    what="installing the test dependencies",
                )
            except CommandError as error:
                # Any other failure, such as the network's, must not be cached as a choice.
                if "No solution found" not in str(error):
                    raise
                return str(error)
        return None

    def build_pure(self, requirement: Requirement, site: Path) -> bool:
        """Make a wheel of its sdist on this machine, if that holds no machine code."""
        is_linux = host_platform().can_build
        python = ("--python", pythons.host_interpreter(self.version)) if is_linux else self.target
        options = ("--target", site, "--no-deps", f"--no-binary={requirement.name}")
        install = (
            "pip",
            "install",
            *python,
            *options,
            "--",
            requirement.name + str(requirement.specifier),
        )
        try:
            python_env.uv(*install, what=f"building {requirement.name}", env=_NO_COMPILERS)
        except CommandError:
            return False
        if binaries_in(site):
            return False
        shutil.rmtree(site / "bin", ignore_errors=True)  # installing the wheel writes them anew
        name = f"{wheel.dist_info(site).stem}-py3-none-any.whl"
        wheel.pack(site, self.own_wheels / name, timestamp=0, compress=False)
        return True

    def take_from_debian(self, requirement: Requirement) -> bool:
        if not pythons.debian_suite(self.platform, self.version):
            return False
        name = canonicalize_name(requirement.name)
        for package in dict.fromkeys(f"python3-{n}" for n in (name, name.removeprefix("py"))):
            try:
                root = target_root(self.platform, self.version, [package]).path
            except UnknownPackageError:
                continue
            found = distributions(name=name, path=[f"{root}/usr/lib/python3/dist-packages"])
            if any(each.version in requirement.specifier for each in found):
                self.from_debian.add(package)
                self.excluded.add(name)
                return True
        return False

    def error(self, name: str, needed_by: Sequence[str], refusal: str) -> UnavailableError:
        chain = f" (needed by {', and that by '.join(needed_by)})" if needed_by else ""
        return UnavailableError(
            f"{name}{chain} cannot be had for Python {self.version} on {self.platform.name}: "
            "no wheel, Debian package or pure sdist fits. Name a Debian package under "
            f"smoke.packages, or leave it out with smoke.without.\n{refusal}"
        )
