"""Python packages for the target: wheels where there are any, else Debian's builds."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from crossdock import files, process
from crossdock.cache import store
from crossdock.cache.keys import short_digest
from crossdock.errors import CommandError, ToolError
from crossdock.platforms import Platform
from crossdock.toolchains import python_env, pythons
from crossdock.toolchains.target_root import target_root

# Later NumPy wheels need x86-64-v2, and refuse to start on the baseline CPU.
_CONSTRAINTS = dict.fromkeys(("linux-x64", "windows-x64"), "numpy<2.4")


@dataclass(frozen=True)
class Dependencies:
    folder: Path | None = None  # for sys.path; their scripts are in its bin/
    debian_packages: tuple[str, ...] = ()


def provide(
    platform: Platform,
    version: str,
    target: process.Command,
    wanted: Collection[str],
    without: Collection[str],
) -> Dependencies:
    """`target` is the options from which uv learns the target's tags and markers."""
    if not wanted:
        return Dependencies()
    resolver = _Resolver(platform, version, target, sorted(wanted), sorted(without))
    key = short_digest(platform.name, version, resolver.wanted, resolver.without)
    name = f"test-requirements-{key}"
    folder = store.provide(name, f"the test dependencies for {platform.name}", resolver.fill)
    return Dependencies(folder / "site", tuple(json.loads((folder / "debian.json").read_text())))


@dataclass(frozen=True)
class _Resolver:
    platform: Platform
    version: str
    target: process.Command
    wanted: list[str]
    without: list[str]

    def fill(self, folder: Path) -> None:
        site, from_debian = files.fresh_folder(folder / "site"), {}
        if not self.has_wheels(self.wanted, site):
            lacking = [Requirement(text) for text in self.wanted if not self.has_wheels([text])]
            from_debian = {r.name: package for r in lacking if (package := self.debian_package(r))}
            unbuilt = [r.name for r in lacking if r.name not in from_debian]
            try:
                # An sdist will do if it is pure Python, since the target has no compiler.
                options = [f"--no-binary={name}" for name in unbuilt]
                self.install(self.wanted, site, from_debian, *options)
            except CommandError as error:
                raise ToolError(
                    f"{', '.join(unbuilt or self.wanted)} cannot be had for Python {self.version} "
                    f"on {self.platform.name}: no wheel or Debian package fits. Name one under "
                    f"smoke.packages, or leave it out with smoke.without.\n{error}"
                ) from None
        (folder / "debian.json").write_text(json.dumps(sorted(from_debian.values())))

    def has_wheels(self, wanted: Sequence[str], site: Path | None = None) -> bool:
        try:
            with files.scratch_folder() as scratch:
                self.install(wanted, site or scratch, (), *([] if site else ["--dry-run"]))
        except CommandError as error:
            # Any other failure, such as the network's, must not be cached as a choice.
            if "No solution found" not in str(error):
                raise
            return False
        return True

    def install(
        self, wanted: Sequence[str], site: Path, supplied: Collection[str], *options: str
    ) -> None:
        with files.scratch_folder() as scratch:
            (scratch / "excluded").write_text("\n".join([*self.without, *supplied]))
            (scratch / "constraints").write_text(_CONSTRAINTS.get(self.platform.name, ""))
            python_env.uv(
                *("pip", "install", *self.target, "--target", site, "--only-binary=:all:"),
                *("--excludes", (scratch / "excluded").as_uri()),
                *("--constraints", (scratch / "constraints").as_uri()),
                *(*options, "--", *wanted),
                what="installing the test dependencies",
            )

    def debian_package(self, requirement: Requirement) -> str | None:
        if not pythons.debian_suite(self.platform, self.version):
            return None
        name = canonicalize_name(requirement.name)
        for package in dict.fromkeys(f"python3-{n}" for n in (name, name.removeprefix("py"))):
            try:
                root = target_root(self.platform, self.version, [package]).path
            except ToolError as error:
                if "Unable to locate package" in str(error):
                    continue
                raise
            for found in distributions(name=name, path=[f"{root}/usr/lib/python3/dist-packages"]):
                return package if found.version in requirement.specifier else None
        return None
