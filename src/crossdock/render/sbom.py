"""A release's CycloneDX bill of materials, from its manifest alone."""

import uuid

from cyclonedx.model import HashAlgorithm, HashType, Property
from cyclonedx.model.bom import Bom
from cyclonedx.model.component import Component, ComponentType
from cyclonedx.model.license import LicenseExpression
from cyclonedx.output.json import JsonV1Dot6

from crossdock.manifest import Manifest, TargetResult

_LLVM = "Apache-2.0 WITH LLVM-exception"
_GCC = "GPL-3.0-or-later WITH GCC-exception-3.1"
_LICENCES = {
    "compiler-rt": _LLVM,
    "glibc": "LGPL-2.1-or-later",
    "libc++": _LLVM,
    "libc++abi": _LLVM,
    "libunwind": _LLVM,
    "musl": "MIT",
    "libgcc": _GCC,
    "libstdc++": _GCC,
}
_FROM_ZIG = ("glibc", "libc++", "libc++abi", "libunwind", "mingw-w64")


def sbom_text(manifest: Manifest) -> str:
    """The same for the same files: it holds no time, and nothing of where they were run."""
    rows = [row for row in manifest.targets.values() if row.status == "built"]
    hashes = "".join(asset.sha256 for row in rows for asset in row.files)
    bom = Bom(serial_number=uuid.uuid5(uuid.NAMESPACE_OID, manifest.tag + hashes))
    bom.metadata.timestamp = None  # type: ignore[assignment]
    bom.metadata.component = release = Component(
        name=manifest.name,
        version=manifest.version or manifest.tag,
        type=ComponentType.APPLICATION,
        bom_ref=f"{manifest.name}-{manifest.tag}",
        properties=[Property(name="git:commit", value=manifest.commit)] if manifest.commit else [],
    )
    shipped = []
    for row in rows:
        for asset in row.files:
            digest = HashType(alg=HashAlgorithm.SHA_256, content=asset.sha256)
            file = Component(
                name=asset.name, type=ComponentType.FILE, bom_ref=asset.name, hashes=[digest]
            )
            runtimes = [_runtime(name, row) for name in asset.runtimes]
            bom.components.update([file, *runtimes])
            bom.register_dependency(file, runtimes)
            shipped.append(file)
    bom.register_dependency(release, shipped)
    return JsonV1Dot6(bom).output_as_string(indent=1) + "\n"


def _runtime(name: str, row: TargetResult) -> Component:
    is_our_toolchain = bool(row.tools.keys() & {"libgcc", "compiler-rt"})
    if name in row.tools:
        version, origin = row.tools[name], "From a package of Debian's or conda-forge's"
    elif is_our_toolchain and name in _FROM_ZIG:
        version, origin = f"zig-{row.tools['ziglang']}", "The copy that comes with zig"
    else:
        version, origin = None, "From the row's own compiler"
    return Component(
        name=name,
        version=version,
        description=origin,
        type=ComponentType.LIBRARY,
        bom_ref=f"{name}@{version}" if version else name,
        licenses=[LicenseExpression(_LICENCES[name])] if name in _LICENCES else [],
    )
