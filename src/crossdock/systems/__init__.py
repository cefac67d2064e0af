"""What a row can be built for. No code outside this folder asks which system it has."""

import platform
from dataclasses import replace

from crossdock.hardware.architectures import ARCHES
from crossdock.hardware.cpus import Cpu
from crossdock.support.errors import ToolError
from crossdock.systems import android, ios, macos, manylinux, musllinux, pyodide, windows
from crossdock.systems.base import System

ANY = System(name="any", arch=ARCHES["x64"])
PLATFORMS: frozendict[str, System] = frozendict(
    (system.name, replace(system, floor=system.default_floor))
    for system in (
        *(*m.PLATFORMS for m in (manylinux, musllinux, macos, ios, windows, android, pyodide)),
        ANY,
    )
)


def host_platform() -> System:
    for system in PLATFORMS.values():
        if (system.os_name, system.processor) == (platform.system(), platform.machine()):
            return system
    raise ToolError(f"crossdock does not run on {platform.system()} {platform.machine()}")


def platform_of(cpu: Cpu) -> System:
    """The one whose programs the model runs."""
    return next((s for s in PLATFORMS.values() if cpu in s.models), None) or host_platform()


def has_native_runner(platform: str) -> bool:
    """One that a later crossdock has added is given no benefit of the doubt."""
    return platform not in PLATFORMS or bool(PLATFORMS[platform].native_runner)
