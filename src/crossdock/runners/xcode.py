"""The check of an xcframework on a Mac: Apple's linker has to accept every object in it."""

import plistlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.hardware.cpus import Cpu
from crossdock.manifest import Verified
from crossdock.python.target_root import TargetRoot
from crossdock.support import process
from crossdock.support.errors import CrossdockError
from crossdock.systems.base import System


@dataclass(frozen=True)
class Xcode:
    root: TargetRoot
    platform: System
    cpu: Cpu
    how: Verified = "not-run"  # a link runs nothing

    def command(self, program: Path, called: Path | None = None) -> list[str | Path]:
        raise CrossdockError("an iOS program cannot be run; Xcode only links the xcframework")

    def versions(self) -> Mapping[str, str]:
        return {"xcode": process.query(["xcrun", "clang", "--version"]).partition("\n")[0]}


def link(top: Path, floor: str, scratch: Path) -> Iterator[str]:
    """Link each library that Info.plist lists, whole, against the SDK that it names."""
    bundle = next(top.glob("*.xcframework"))
    for entry in plistlib.loads((bundle / "Info.plist").read_bytes())["AvailableLibraries"]:
        library = bundle / entry["LibraryIdentifier"] / entry["LibraryPath"]
        for arch in entry["SupportedArchitectures"]:
            is_simulator = "SupportedPlatformVariant" in entry
            sdk = "iphonesimulator" if is_simulator else "iphoneos"
            triple = f"{arch}-apple-ios{floor}{'-simulator' * is_simulator}"
            command: process.Command = [
                *("xcrun", "--sdk", sdk, "clang++", "-target", triple),
                *("-dynamiclib", "-Xlinker", "-force_load", "-Xlinker", library),
                *("-o", scratch / f"{triple}.dylib"),
            ]
            yield process.run(command, what=f"linking for {sdk}-{arch}").output
