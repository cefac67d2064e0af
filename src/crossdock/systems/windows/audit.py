"""Whether a Windows binary will find every DLL that it imports."""

import fnmatch
from collections.abc import Iterator
from pathlib import Path

from crossdock.formats.binary import Binary
from crossdock.systems.base import System

# On every Windows 10. Visual C++'s and MinGW's own runtimes, and drivers' DLLs, are not.
_SYSTEM_DLLS = """
api-ms-win-* advapi32 avrt bcrypt bcryptprimitives cabinet cfgmgr32 combase comctl32 comdlg32
crypt32 d2d1 d3d11 d3d12 d3d9 d3dcompiler_47 dbghelp dnsapi dsound dwmapi dwrite dxgi gdi32 gdiplus
glu32 hid imagehlp imm32 iphlpapi kernel32 kernelbase mpr msimg32 msvcrt mswsock ncrypt netapi32
normaliz ntdll ole32 oleacc oleaut32 opengl32 pdh powrprof propsys psapi rpcrt4 secur32 setupapi
shcore shell32 shlwapi ucrtbase user32 userenv usp10 uxtheme version winhttp wininet winmm wintrust
winusb wldap32 ws2_32 wsock32 wtsapi32 authz credui cryptui dxva2 httpapi msi ntdsapi odbc32
rasapi32 sspicli urlmon wevtapi winscard xmllite
"""
_SYSTEM = (*(f"{name}.dll" for name in _SYSTEM_DLLS.split()), "winspool.drv")
# Python brings these, and has loaded them before any module of a wheel.
_PYTHON = ("python3*.dll", "libpypy3*.dll", "vcruntime140.dll", "vcruntime140_1.dll")


def findings(binary: Binary, tree: Path, system: System) -> Iterator[str]:
    machine = system.machine
    if (binary.format, binary.machine) != ("PE", machine):
        found = f"{binary.format} {binary.machine}".strip()
        yield f"is {found}, the wrong architecture: {system.name} is PE {machine}"
        return
    for name in unmet_needs(binary, tree, system):
        yield (
            f"imports {name}, which is not in its folder and not on every Windows; install it "
            "there, or list it under 'external-libraries'"
        )


def unmet_needs(binary: Binary, tree: Path, system: System) -> list[str]:
    in_wheel = binary.is_library and any(tree.glob("*.dist-info"))
    supplied = (*_SYSTEM, *system.external, *(_PYTHON if in_wheel else ()))
    beside = {path.name.lower() for path in binary.path.parent.iterdir()}
    unmet = [
        name
        for name in binary.needed
        if name.lower() not in beside
        and not any(fnmatch.fnmatchcase(name.lower(), glob.lower()) for glob in supplied)
    ]
    at_hand = _added_by_python(binary, tree) if unmet and in_wheel else set()
    return [name for name in unmet if name.lower() not in at_hand]


def _added_by_python(binary: Binary, tree: Path) -> set[str]:
    """The DLLs elsewhere in a wheel that its installation or its own code puts within reach."""
    places = list(tree.glob("*.data/platlib")) if binary.path.parent == tree else []
    if any(b"add_dll_directory" in path.read_bytes() for path in tree.rglob("*.py")):
        places.append(tree)
    return {path.name.lower() for place in places for path in place.rglob("*")}
