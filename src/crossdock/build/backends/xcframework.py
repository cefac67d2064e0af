"""An iOS xcframework: the project's static libraries and headers, for devices and simulators."""

import plistlib
import re
import shutil
from dataclasses import replace
from pathlib import Path

from crossdock.build.backends import cmake
from crossdock.build.job import Built, Job
from crossdock.fetch import packaged
from crossdock.formats import universal
from crossdock.support import files, process
from crossdock.support.errors import CrossdockError
from crossdock.systems.ios.slices import LIBRARIES, SLICES, Slice
from crossdock.toolchains import apple

_HEADERS = "Headers"


def build(job: Job, name: str) -> Built:
    """`name` is that of the xcframework, of its library and of its Swift module."""
    built = {part: _build_slice(job, part) for part in SLICES}
    top = files.fresh_folder(job.tree / "installed")
    bundle, library = top / f"{name}.xcframework", f"lib{name}.a"
    for identifier, parts in LIBRARIES.items():
        folder = files.fresh_folder(bundle / identifier)
        merged = {part.arch: _merge_libraries(_installed(built[part])) for part in parts}
        universal.join(merged, folder / library)
        _copy_headers(_installed(built[parts[0]]), folder / _HEADERS, name)
    (bundle / "Info.plist").write_bytes(plistlib.dumps(_description(library)))
    return Built(installed=top, tools=built[SLICES[0]].tools)


def _build_slice(job: Job, part: Slice) -> Built:
    toolchain = apple.slice_toolchain(job.tree / "toolchain", part)
    env = {**toolchain.environment(), **job.env}
    return cmake.build(replace(job, tree=job.tree / part.name, env=env))


def _installed(built: Built) -> Path:
    assert built.installed
    return built.installed


def _merge_libraries(prefix: Path) -> Path:
    libraries = sorted(path for path in prefix.rglob("*.a") if not path.is_symlink())
    if not libraries:
        raise CrossdockError("the project installs no static library; on iOS it has to build one")
    merged = prefix.with_name("merged.a")
    merged.unlink(missing_ok=True)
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
            "SupportedArchitectures": [part.arch for part in parts],
            "SupportedPlatform": "ios",
            **({"SupportedPlatformVariant": "simulator"} if parts[0].is_simulator else {}),
        }
        for identifier, parts in LIBRARIES.items()
    ]
    return {
        "AvailableLibraries": libraries,
        "CFBundlePackageType": "XFWK",
        "XCFrameworkFormatVersion": "1.0",
    }
