import os
import shutil
from platform import libc_ver

import typer

lazy from crossdock.fetch import packaged
lazy from crossdock.hardware.architectures import CPUS
lazy from crossdock.python import sources as pythons
lazy from crossdock.release.hosts import WHAT_WORKS
lazy from crossdock.support import process
lazy from crossdock.support.cache import store
lazy from crossdock.systems import PLATFORMS, host_platform, platform_of

# With one program for each package that the scripts of a build use.
_PROGRAMS = ("git", "sh", "realpath", "sed", "cmp")


def command() -> None:
    """Show what this machine can build and run, and what is missing."""
    print(f"machine: {host_platform().name}\ncache: {store.root()}")
    if not host_platform().can_build:
        print(f"\n{WHAT_WORKS}")
        return
    for name, version in packaged.versions("ziglang", "cmake", "ninja", "uv").items():
        print(f"{name}: {version}")
    for platform in PLATFORMS.values():
        if not platform.is_portable:
            versions = ", ".join(map(str, pythons.available(platform)))
            tested = f"; Python {versions}" if versions else "; built and audited, not run here"
            tested = tested if platform.has_toolchain else "; built by cibuildwheel"
            print(f"\n{platform.name}: {platform.floor_name} {platform.oldest} or later{tested}")
            for cpu in CPUS.values():
                if platform_of(cpu) is platform:
                    print(f"  {cpu.name:21} {cpu.summary}")
    if not os.geteuid() and not process.unprivileged():
        print("\nWithout setpriv, a build that runs as root can change the cached tools.")
    missing = [name for name in _PROGRAMS if not shutil.which(name)]
    if libc_ver()[0] != "glibc":
        missing.append("glibc")
    if missing:
        print(f"\nmissing: {', '.join(missing)}")
        raise typer.Exit(1)
    print("\nNothing is missing. Emulators and target Pythons are fetched on first use.")
