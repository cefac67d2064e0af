"""Which runtime libraries were linked into an artifact's binaries, or put next to them."""

from collections.abc import Sequence

from crossdock.build.rows import RowPlan
from crossdock.formats.binary import Binary
from crossdock.support import files

# Text that each library has and that stripping leaves in.
_MARKS = {
    b"libc++abi: ": ("libc++", "libc++abi"),
    b"libunwind: ": ("libunwind",),
    b"terminate called after throwing": ("libstdc++",),
}


def runtimes_in(binaries: Sequence[Binary], plan: RowPlan) -> tuple[str, ...]:
    found = {
        name
        for binary in binaries
        for mark in files.found_in(binary.path, _MARKS)
        for name in _MARKS[mark]
    }
    if binaries and plan.row.toolchain.lower() == "zig" and plan.row.is_cross_built:
        found |= {*plan.system.runtimes, *plan.row.packages}
    return tuple(sorted(found))
