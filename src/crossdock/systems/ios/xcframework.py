"""The layout of an xcframework, and making one from installed static libraries and headers."""

import plistlib
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from crossdock.fetch import packaged
from crossdock.formats import universal
from crossdock.support import files, process
from crossdock.support.errors import CrossdockError


class Library(NamedTuple):
    processors: tuple[str, ...]
    is_simulator: bool


# By its folder's name. Xcode builds for both simulators at once.
LIBRARIES = {
    "ios-arm64": Library(("arm64",), is_simulator=False),
    "ios-arm64_x86_64-simulator": Library(("arm64", "x86_64"), is_simulator=True),
}
_HEADERS = "Headers"


def assemble(prefixes: Mapping[tuple[str, bool], Path], name: str) -> Path:
    """`name` is that of the xcframework, of its library and of its Swift module."""
    top = files.fresh_folder(next(iter(prefixes.values())).with_name("xcframework"))
    bundle, library = top / f"{name}.xcframework", f"lib{name}.a"
    for identifier, (processors, is_simulator) in LIBRARIES.items():
        folder = files.fresh_folder(bundle / identifier)
        merged = {arch: _merge_libraries(prefixes[arch, is_simulator]) for arch in processors}
        universal.join(merged, folder / library)
        _copy_headers(prefixes[processors[0], is_simulator], folder / _HEADERS, name)
    (bundle / "Info.plist").write_bytes(plistlib.dumps(_description(library)))
    return top


def _merge_libraries(prefix: Path) -> Path:
    libraries = sorted(path for path in prefix.rglob("*.a") if not path.is_symlink())
    if not libraries:
        raise CrossdockError("the project installs no static library; on iOS it has to build one")
    merged = prefix.with_name("merged.a")
    process.run([packaged.zig(), "ar", "--format=darwin", "qcsDL", merged, *libraries])
    return merged


def _copy_headers(prefix: Path, headers: Path, name: str) -> None:
    if not (prefix / "include").is_dir():
        raise CrossdockError(
            "the project installs no headers in include/; an xcframework needs them"
        )
    shutil.copytree(prefix / "include", headers)
    if not any(headers.rglob("module.modulemap")):
        # Xcode copies every xcframework's headers into one folder, so the map gets its own.
        module = re.sub(r"\W|^(?=\d)", "_", name)
        paths = (path.relative_to(headers) for path in sorted(headers.rglob("*.h")))
        listed = "".join(f'    header "../{path}"\n' for path in paths)
        text = f"module {module} {{\n{listed}    export *\n}}\n"
        files.write_atomically(headers / module / "module.modulemap", text)


def _description(library: str) -> dict[str, object]:
    libraries = [
        {
            "LibraryIdentifier": identifier,
            "LibraryPath": library,
            "BinaryPath": library,
            "HeadersPath": _HEADERS,
            "SupportedArchitectures": processors,
            "SupportedPlatform": "ios",
            **({"SupportedPlatformVariant": "simulator"} if is_simulator else {}),
        }
        for identifier, (processors, is_simulator) in LIBRARIES.items()
    ]
    return {
        "AvailableLibraries": libraries,
        "CFBundlePackageType": "XFWK",
        "XCFrameworkFormatVersion": "1.0",
    }
