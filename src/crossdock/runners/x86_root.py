"""QEMU shows an x86 program the host's /proc/cpuinfo, and some choose their code by that file."""

import os
from pathlib import Path

from crossdock.hardware.cpus import Cpu
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest


def with_own_cpuinfo(cpu: Cpu, target_root: Path) -> Path:
    """A view of the root in which that file describes the model."""
    cores = os.cpu_count() or 1
    text = "".join(
        f"processor\t: {core}\nvendor_id\t: GenuineIntel\nmodel name\t: {cpu.name}\n"
        f"physical id\t: 0\ncore id\t\t: {core}\ncpu cores\t: {cores}\nflags\t\t: {cpu.flags}\n\n"
        for core in range(cores)
    )

    def fill(root: Path) -> None:
        files.link_to_neighbour(root, target_root)
        files.write_atomically(root / "proc/cpuinfo", text)

    name = f"{cpu.name}-{short_digest(text)}-on-{target_root.name}"
    return store.provide(name, f"the {cpu.name} model", fill)
