import shutil

import typer

lazy from crossdock.fetch import debian, packaged
lazy from crossdock.hardware.architectures import CPUS
lazy from crossdock.python import sources as pythons
lazy from crossdock.support.cache import store
lazy from crossdock.systems import PLATFORMS, host_platform, platform_of


def command() -> None:
    """Show what this machine can build and run, and what is missing."""
    print(f"machine: {host_platform().name}\ncache: {store.root()}")
    for name, version in packaged.versions("ziglang", "cmake", "ninja", "uv").items():
        print(f"{name}: {version}")
    missing = [name for name in ("git", *debian.HOST_PROGRAMS) if not shutil.which(name)]
    for platform in PLATFORMS.values():
        if not platform.is_portable:
            system = {"glibc": "glibc", "": "musl"}.get(platform.floor_setting, "version")
            versions = ", ".join(map(str, pythons.available(platform)))
            tested = f"; Python {versions}" if versions else "; built and audited, not run here"
            print(f"\n{platform.name}: {system} {platform.oldest} or later{tested}")
            for cpu in CPUS.values():
                if platform_of(cpu) is platform:
                    print(f"  {cpu.name:21} {cpu.summary}")
    if missing:
        print(f"\nmissing: {', '.join(missing)}; crossdock needs Debian 12, Ubuntu 24.04 or later")
        raise typer.Exit(1)
    print("\nNothing is missing. Emulators and target Pythons are fetched on first use.")
