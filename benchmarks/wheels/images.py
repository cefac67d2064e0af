"""Images for cibuildwheel, made here from Debian's packages, so that nothing is pulled."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crossdock.fetch import debian, python_env, qemu
from crossdock.support import files, process
from crossdock.systems.base import System

_SYSTEM = ("bash", "dash", "coreutils", "debianutils", "findutils", "grep", "sed", "tar")
_COMPILERS = ("g++", "cmake", "ninja-build", "patchelf", "python3-dev")
_BUILD_REQUIREMENTS = (
    *("pip", "build", "auditwheel", "scikit-build-core", "pybind11", "pyyaml", "setuptools"),
    *("setuptools-scm", "cppy", "pkgconfig", "cython", "expandvars", "meson-python"),
)
_BINFMT = Path("/proc/sys/fs/binfmt_misc")
_ELF_MACHINES = {"aarch64": 183, "riscv64": 243}


def cibuildwheel_environment(platform: System, folder: Path) -> dict[str, str]:
    """Import the image into podman. Gives the variables that make cibuildwheel use it."""
    arch = platform.arch.debian
    packages = (*_SYSTEM, *_COMPILERS)
    what = f"an image for {platform.name}"
    root = debian.unpacked(what, arch, packages, finish=_as_manylinux, variant=_BUILD_REQUIREMENTS)
    config = folder / "containers.conf"
    config.write_text(
        '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\nnetns = "none"\n'
        '[engine]\nruntime = "runc"\n'
    )
    image, env = f"localhost/{root.name}", {"CONTAINERS_CONF": str(config)}
    if not process.run(["podman", "image", "exists", image], env=os.environ | env, check=False).ok:
        process.run(["tar", "-C", root, "-cf", folder / "image.tar", "."])
        imported: process.Command = [
            "podman",
            "import",
            "--arch",
            arch,
            folder / "image.tar",
            image,
        ]
        process.run(imported, env=os.environ | env)
        (folder / "image.tar").unlink()
    return env | {
        f"CIBW_MANYLINUX_{platform.arch.machine.upper()}_IMAGE": image,
        "CIBW_BUILD_FRONTEND": "build; args: --no-isolation --skip-dependency-check",
    }


def _as_manylinux(root: Path) -> None:
    (root / "tmp").mkdir()
    links = {"bin": "usr/bin", "usr/bin/cc": "gcc", "usr/bin/c++": "g++"}
    links["usr/bin/which"] = "which.debianutils"
    # cibuildwheel runs its own helpers with cp39, whatever it builds for.
    for name in ("cp313-cp313", "cp39-cp39"):
        links[f"opt/python/{name}/bin/python"] = "/usr/bin/python3.13"
    for link, target in links.items():
        (root / link).parent.mkdir(parents=True, exist_ok=True)
        if not (root / link).is_symlink():
            (root / link).symlink_to(target)
    for script in ("opt/python/cp313-cp313/bin/pip", "usr/bin/auditwheel"):
        files.write_launcher(root / script, "/usr/bin/python3.13", "-m", Path(script).name)
    files.write_launcher(
        root / "usr/bin/meson", "/usr/bin/python3.13", "-m", "mesonbuild.mesonmain"
    )
    site = root / "usr/lib/python3/dist-packages"
    install = ("pip", "install", "--python-version=3.13", "--link-mode=copy", "--target", site)
    python_env.uv(*install, *_BUILD_REQUIREMENTS, what="installing the image's Python packages")


@contextmanager
def binfmt_entry(platform: System) -> Iterator[None]:
    """Let the kernel start the platform's programs through QEMU, for the while. It needs root."""
    mounted_here = not (_BINFMT / "register").exists()
    if mounted_here:
        process.run(["mount", "-t", "binfmt_misc", "binfmt_misc", _BINFMT])
    magic = (
        b"\x7fELF\x02\x01\x01"
        + bytes(9)
        + struct.pack("<HH", 2, _ELF_MACHINES[platform.arch.machine])
    )
    mask = b"\xff" * 7 + bytes(9) + b"\xfe\xff\xff\xff"
    pattern = ":".join("".join(f"\\x{byte:02x}" for byte in part) for part in (magic, mask))
    name = f"crossdock-bench-{platform.arch.machine}"
    try:
        (_BINFMT / "register").write_text(
            f":{name}:M::{pattern}:{qemu.program(platform.arch.qemu)}:F"
        )
        try:
            yield
        finally:
            (_BINFMT / name).write_text("-1")
    finally:
        if mounted_here:
            process.run(["umount", _BINFMT])
