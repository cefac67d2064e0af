"""Debian's Wine, made to run from the cache on whatever C library this machine has."""

import shutil
from pathlib import Path

from crossdock.fetch import debian
from crossdock.support import files

_LIBRARIES = "usr/lib/x86_64-linux-gnu"
# Wine starts itself again for each process, so the loader and the emulator go in its place.
_THROUGH_ITS_LOADER = """\
here=${{0%/*}}
exec {emulator} "$here/ld.so" --library-path "$here/../x86_64-linux-gnu" \\
    --argv0 "$0" "$here/{name}.elf" {arguments}"""
# Each run gets an empty Windows of its own. Linking system32 spares wineboot's copy of it, and
# with explorer and the debugger off, no window can open and a crash is an exit status.
# Microsoft's C runtime, which comes with Python, is preferred: NumPy needs more than Wine's has.
_START = """\
root=${0%/*}
WINEPREFIX=$(mktemp -d) || exit
finish() {
    "$root/usr/lib/wine/wineserver" -k9
    sockets=$(cat "$WINEPREFIX/wineserver" 2>/dev/null)
    case $sockets in wine-??????) rm -rf "/tmp/$sockets" ;; esac
    rm -rf "$WINEPREFIX"
}
trap finish EXIT
trap 'exit 130' INT TERM HUP
mkdir -p "$WINEPREFIX/drive_c/windows/temp"
ln -s "$root/usr/lib/x86_64-linux-gnu/wine/x86_64-windows" "$WINEPREFIX/drive_c/windows/system32"
cat "$root/system.reg" >"$WINEPREFIX/system.reg"
unset TMPDIR  # Debian's Wine aborts when it is set
export WINEPREFIX TEMP='C:\\windows\\temp' USERPROFILE="Z:$HOME"
export WINEDEBUG=-all,err+module
export WINEDLLOVERRIDES='wineboot.exe,winedbg.exe,explorer.exe=d;ucrtbase=n,b'
export PROCESSOR_ARCHITECTURE=AMD64
"$root/usr/lib/wine/wine64" "$@\""""
# Python 3.10 takes its random numbers from this provider, and cannot start without.
_REGISTRY = r"""WINE REGISTRY Version 2
#arch=win64

[Software\\Microsoft\\Cryptography\\Defaults\\Provider\\Microsoft Strong Cryptographic Provider]
"Image Path"="rsaenh.dll"
"Type"=dword:00000001

[Software\\Microsoft\\Cryptography\\Defaults\\Provider Types\\Type 001]
"Name"="Microsoft Strong Cryptographic Provider"
"""


def program() -> Path:
    """It starts a Windows program, under the QEMU in CROSSDOCK_QEMU if that is set."""
    return _folder() / "wine"


def version() -> str:
    return debian.version(_folder(), "wine64")


def _folder() -> Path:
    variant = (_THROUGH_ITS_LOADER, _START, _REGISTRY)
    return debian.unpacked("Wine", "amd64", ["wine64"], finish=_make_movable, variant=variant)


def _make_movable(root: Path) -> None:
    programs = root / "usr/lib/wine"
    # Wine finds its files from the running executable, which is now the loader.
    shutil.copy(root / _LIBRARIES / "ld-linux-x86-64.so.2", programs / "ld.so")
    (root / "usr/share/wine/wine").symlink_to(".")
    for name, script, emulator, arguments in (
        ("wine64", "wine64", '${CROSSDOCK_QEMU:+"$CROSSDOCK_QEMU"}', '"$@"'),
        ("wineserver64", "wineserver", "", '"$@" >/dev/null 2>&1'),
    ):
        (programs / name).rename(programs / f"{name}.elf")
        text = _THROUGH_ITS_LOADER.format(name=name, emulator=emulator, arguments=arguments)
        files.write_script(programs / script, text)
    zlib = root / "usr/x86_64-w64-mingw32/lib/zlib1.dll"
    shutil.copy(zlib, root / _LIBRARIES / "wine/x86_64-windows")
    (root / "system.reg").write_text(_REGISTRY)
    files.write_script(root / "wine", _START)
