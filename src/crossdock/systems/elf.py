"""Whether an ELF binary will load on every system that its row claims."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from packaging.version import Version
lazy from auditwheel.architecture import Architecture
lazy from auditwheel.libc import Libc
lazy from auditwheel.policy import Policy, WheelPolicies

from crossdock.formats.binary import Binary
from crossdock.plan import RowPlan
from crossdock.platforms import Platform

_ORIGIN = re.compile(r"\$(ORIGIN|\{ORIGIN\})(?=/|$)")
_GLIBC_VERSION = re.compile(r"GLIBC_([\d.]+)")
_GLIBC_LOADER = re.compile(r"ld-linux[\w-]*\.so\.\d|ld64\.so\.\d")


def findings(binary: Binary, tree: Path, plan: RowPlan) -> Iterator[str]:
    if wrong := wrong_architecture(binary, plan.platform):
        yield wrong
        return
    if foreign := _other_libc(binary):
        yield f"is linked against another C library than glibc ({foreign})"
        return
    policy = _policy(plan.platform.arch, plan.os_floor)
    yield from _too_new_symbols(binary, plan.os_floor, policy)
    yield from stray_rpaths(binary, tree)
    for name in unmet_needs(binary, tree, plan):
        yield (
            f"needs {name}, which is not on its rpath and not on every Linux; ship it with an "
            "$ORIGIN rpath, or list it under 'external-libraries'"
        )


def wrong_architecture(binary: Binary, platform: Platform) -> str | None:
    if (binary.format, binary.machine) == ("ELF", platform.machine):
        return None
    found = f"{binary.format} {binary.machine}".strip()
    return f"is {found}, the wrong architecture: {platform.name} is {platform.machine}"


def stray_rpaths(binary: Binary, tree: Path) -> Iterator[str]:
    for rpath in binary.rpaths:
        if not _folder_of(rpath, binary, tree):
            yield f"has the rpath '{rpath}', which leads out of the artifact; start it with $ORIGIN"


def unmet_needs(
    binary: Binary, tree: Path, plan: RowPlan, system: Collection[str] = ()
) -> Iterator[str]:
    """The libraries that neither the artifact, the user nor the system (Linux's, or these) has."""
    everywhere = system or _policy(plan.platform.arch, plan.os_floor).whitelist
    for name in binary.needed:
        supplied = name in everywhere or _GLIBC_LOADER.fullmatch(name)
        if not (supplied or plan.is_external(name) or shipped_library(name, binary, tree)):
            yield name


def shipped_library(name: str, user: Binary, tree: Path) -> Path | None:
    folders = filter(None, (_folder_of(rpath, user, tree) for rpath in user.rpaths))
    return next((f / name for f in folders if "/" not in name and (f / name).is_file()), None)


def _folder_of(rpath: str, binary: Binary, tree: Path) -> Path | None:
    folder = Path(_ORIGIN.sub(lambda _: str(binary.path.parent), rpath, count=1)).resolve()
    return folder if _ORIGIN.match(rpath) and folder.is_relative_to(tree) else None


def _other_libc(binary: Binary) -> str | None:
    if binary.interpreter and not _GLIBC_LOADER.fullmatch(Path(binary.interpreter).name):
        return binary.interpreter
    return next((name for name in binary.needed if re.match(r"libc\.(so$|musl)", name)), None)


def _too_new_symbols(binary: Binary, glibc: str, policy: Policy) -> Iterator[str]:
    for version, symbol in binary.symbol_versions:
        family, _, number = version.partition("_")
        if match := _GLIBC_VERSION.fullmatch(version):
            allowed = Version(match[1]) <= Version(glibc)
        else:
            allowed = number in policy.symbol_versions.get(family, {number})
        if not allowed:
            needed = f"{symbol}@{version}" if symbol else version
            yield f"needs {needed}, newer than glibc {glibc} allows; avoid it or raise 'glibc'"


@cache
def _policy(arch: str, glibc: str) -> Policy:
    """The newest manylinux policy that a system with this glibc meets."""
    policies = WheelPolicies(libc=Libc.GLIBC, arch=Architecture(arch))
    floors = {
        Version(".".join(policy.name.split("_")[1:3])): policy
        for policy in policies
        if policy.name.startswith("manylinux")
    }
    return floors[max(floor for floor in floors if floor <= Version(glibc))]
