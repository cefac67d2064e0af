"""The parts of an iOS xcframework."""

from dataclasses import dataclass, replace

from crossdock.platforms.targets import PLATFORMS, Platform


@dataclass(frozen=True)
class Slice:
    """One compile: an architecture, for devices or for the simulator."""

    arch: str  # as Apple writes it
    is_simulator: bool

    @property
    def sdk(self) -> str:
        return "iphonesimulator" if self.is_simulator else "iphoneos"

    @property
    def name(self) -> str:
        return f"{self.sdk}-{self.arch}"

    @property
    def platform(self) -> Platform:
        return replace(PLATFORMS["ios"], arch=self.arch.replace("arm", "aarch"), own_arch=self.arch)

    def triple(self, floor: str) -> str:
        return f"{self.arch}-apple-ios{floor}{'-simulator' * self.is_simulator}"


# Each library of the xcframework, by its folder's name. Xcode builds for both simulators at once.
LIBRARIES = {
    "ios-arm64": (Slice("arm64", is_simulator=False),),
    "ios-arm64_x86_64-simulator": (
        Slice("arm64", is_simulator=True),
        Slice("x86_64", is_simulator=True),
    ),
}
SLICES = tuple(part for parts in LIBRARIES.values() for part in parts)
