"""Whether a binary will load on every Linux that its row claims."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse
from pathlib import Path

from packaging.version import Version
lazy from auditwheel.architecture import Architecture
lazy from auditwheel.libc import Libc
lazy from auditwheel.policy import Policy, WheelPolicies

import crossdock.systems.manylinux.loading as loading
from crossdock.formats.binary import Binary
from crossdock.systems import elf
from crossdock.systems.base import System

_GLIBC_VERSION = re.compile(r"GLIBC_([\d.]+)")
_GLIBC_LOADER = re.compile(r"ld-linux[\w-]*\.so\.\d|ld64\.so\.\d")


def findings(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    if wrong := elf.wrong_architecture(binary, system):
        yield wrong
        return
    if foreign := _other_libc(binary):
        yield f"is linked against another C library than glibc ({foreign})"
        return
    policy = _policy(system.arch.machine, system.floor)
    yield from _too_new_symbols(binary, system.floor, policy)
    yield from loading.findings(binary, tree, system)
    yield from elf.stray_rpaths(binary, tree)
    yield from map(elf.advice_on_need, unmet_needs(binary, tree, system))


def unmet_needs(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    everywhere = _policy(system.arch.machine, system.floor).whitelist
    return filterfalse(_GLIBC_LOADER.fullmatch, elf.unmet_needs(binary, tree, system, everywhere))


def _other_libc(binary: Binary) -> str | None:
    if binary.interpreter and not re.fullmatch(
        rf"/lib(64)?/({_GLIBC_LOADER.pattern})", binary.interpreter
    ):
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
