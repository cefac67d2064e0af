"""Which runtime libraries were linked into an artifact's binaries, or put next to them."""

from collections.abc import Sequence

from crossdock.formats.binary import Binary
from crossdock.plan import RowPlan
from crossdock.support import files

# Text that each library has and that stripping leaves in.
_MARKS = {
    b"libc++abi: ": ("libc++", "libc++abi"),
    b"libunwind: ": ("libunwind",),
    b"terminate called after throwing": ("libstdc++",),
}
# What our own compiler gives every link, and the linker takes from as needed.
_START_UP_CODE = {"linux": ("glibc",), "windows": ("mingw-w64",)}


def runtimes_in(binaries: Sequence[Binary], plan: RowPlan) -> tuple[str, ...]:
    found = {
        name
        for binary in binaries
        for mark in files.found_in(binary.path, _MARKS)
        for name in _MARKS[mark]
    }
    is_linked = binaries and plan.platform.family != "ios"  # an xcframework holds only objects
    if is_linked and plan.row.toolchain.lower() == "zig" and plan.row.builder == "cmake":
        found |= {"compiler-rt", *_START_UP_CODE.get(plan.platform.family, ()), *plan.row.packages}
    return tuple(sorted(found))
