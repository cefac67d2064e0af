"""Debian's Chromium: the machine's own, or else one unpacked into the tool cache."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from crossdock.fetch import debian
from crossdock.support import files
from crossdock.systems import host_platform

_START = """\
root=${0%/*}
libraries=$root/usr/lib/$(uname -m)-linux-gnu
export LD_LIBRARY_PATH=$libraries:$libraries/pulseaudio FONTCONFIG_FILE=$root/fonts.conf
exec "$root/usr/lib/chromium/chromium" "$@\""""
_FONTS = """\
<fontconfig><dir prefix="relative">usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir>
<include prefix="relative">usr/share/fontconfig/conf.avail/60-latin.conf</include></fontconfig>"""


def _use_the_machines_libc(root):
    """Debian 12's libraries are no newer than any supported machine's, so its loader will do."""
    for name in ("libc", "libm", "libdl", "libpthread", "librt", "libresolv"):
        for library in root.glob(f"usr/lib/*/{name}.so.*"):
            library.unlink()
    (root / "fonts.conf").write_text(_FONTS)
    files.write_script(root / "chromium", _START)


def _program():
    packages = ["chromium", "fonts-dejavu-core"]
    arch, variant = host_platform().arch.debian, (_START, _FONTS)
    return shutil.which("chromium") or (
        debian.unpacked(
            "Chromium", arch, packages, debian.OLDSTABLE, _use_the_machines_libc, variant
        )
        / "chromium"
    )


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_program(), args=["--disable-gpu"])
        yield browser
        browser.close()
