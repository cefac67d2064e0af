"""Whether an ELF binary will load on every system that its row claims."""

import fnmatch
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.version import Version

from crossdock.audit.binary import Binary
from crossdock.plan import RowPlan

if TYPE_CHECKING:
    from auditwheel.policy import Policy

_ORIGIN = re.compile(r"\$(ORIGIN|\{ORIGIN\})(?=/|$)")
_GLIBC_VERSION = re.compile(r"GLIBC_([\d.]+)")
_GLIBC_LOADER = re.compile(r"ld-linux[\w-]*\.so\.\d|ld64\.so\.\d")


def findings(binary: Binary, tree: Path, plan: RowPlan) -> Iterator[str]:
    if (binary.format, binary.machine) != ("ELF", plan.platform.machine):
        found = f"{binary.format} {binary.machine}".strip()
        yield f"is {found}, the wrong architecture: {plan.platform.name} is {plan.platform.machine}"
        return
    if foreign := _other_libc(binary):
        yield f"is linked against another C library than glibc ({foreign})"
        return
    policy = _policy(plan.platform.arch, plan.os_floor)
    yield from _too_new_symbols(binary, plan.os_floor, policy)
    for rpath in binary.rpaths:
        if not _folder_of(rpath, binary, tree):
            yield f"has the rpath '{rpath}', which leads out of the artifact; start it with $ORIGIN"
    for name in unmet_needs(binary, tree, plan):
        yield (
            f"needs {name}, which is not on its rpath and not on every Linux; ship it with an "
            "$ORIGIN rpath, or list it under 'external-libraries'"
        )


def unmet_needs(binary: Binary, tree: Path, plan: RowPlan) -> Iterator[str]:
    """The libraries that neither the artifact, the system nor the user supplies."""
    everywhere = _policy(plan.platform.arch, plan.os_floor).whitelist
    folders = list(filter(None, (_folder_of(rpath, binary, tree) for rpath in binary.rpaths)))
    for name in binary.needed:
        supplied = name in everywhere or _GLIBC_LOADER.fullmatch(name)
        external = any(fnmatch.fnmatchcase(name, glob) for glob in plan.row.external_libraries)
        shipped = "/" not in name and any((folder / name).is_file() for folder in folders)
        if not (supplied or external or shipped):
            yield name


def _folder_of(rpath: str, binary: Binary, tree: Path) -> Path | None:
    folder = Path(_ORIGIN.sub(lambda _: str(binary.path.parent), rpath, count=1)).resolve()
    return folder if _ORIGIN.match(rpath) and folder.is_relative_to(tree) else None


def _other_libc(binary: Binary) -> str | None:
    if binary.interpreter and not _GLIBC_LOADER.fullmatch(Path(binary.interpreter).name):
        return binary.interpreter
    return next((name for name in binary.needed if re.match(r"libc\.(so$|musl)", name)), None)


def _too_new_symbols(binary: Binary, glibc: str, policy: "Policy") -> Iterator[str]:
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
def _policy(arch: str, glibc: str) -> "Policy":
    """The newest manylinux policy that a system with this glibc meets."""
    from auditwheel.architecture import Architecture
    from auditwheel.libc import Libc
    from auditwheel.policy import WheelPolicies

    policies = WheelPolicies(libc=Libc.GLIBC, arch=Architecture(arch))
    floors = {
        Version(".".join(policy.name.split("_")[1:3])): policy
        for policy in policies
        if policy.name.startswith("manylinux")
    }
    return floors[max(floor for floor in floors if floor <= Version(glibc))]
