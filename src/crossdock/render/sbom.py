"""A release's CycloneDX bill of materials, from its manifest alone.

Not through CycloneDX's library, whose time grows with the square of the number of files. The tests
hold this to its schema.
"""

import json
import uuid
from typing import Any

from crossdock.manifest import Asset, Manifest, TargetResult

type Component = dict[str, Any]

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
    files, runtimes, needs = [], dict[str, Component](), {}
    for row in rows:
        for asset in row.files:
            own = {(c := _runtime(name, row))["bom-ref"]: c for name in asset.runtimes}
            files.append(_file(asset))
            runtimes |= own
            needs[asset.name] = sorted(own)
    release = _release(manifest)
    needs = {**needs, **{ref: [] for ref in runtimes}, release["bom-ref"]: sorted(needs)}
    bom = {
        "components": sorted(
            [*files, *runtimes.values()], key=lambda c: (c["type"], c["name"], c["bom-ref"])
        ),
        "dependencies": [_filled(dependsOn=needs[ref], ref=ref) for ref in sorted(needs)],
        "metadata": {"component": release},
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_OID, manifest.tag + hashes).urn,
        "version": 1,
        "$schema": "http://cyclonedx.org/schema/bom-1.6.schema.json",
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
    }
    return json.dumps(_filled(**bom), indent=1) + "\n"


def _release(manifest: Manifest) -> Component:
    return _component(
        f"{manifest.name}-{manifest.tag}",
        name=manifest.name,
        properties=manifest.commit and [{"name": "git:commit", "value": manifest.commit}],
        type="application",
        version=manifest.version or manifest.tag,
    )


def _file(asset: Asset) -> Component:
    hashes = [{"alg": "SHA-256", "content": asset.sha256}]
    return _component(asset.name, hashes=hashes, name=asset.name, type="file")


def _runtime(name: str, row: TargetResult) -> Component:
    is_our_toolchain = bool(row.tools.keys() & {"libgcc", "compiler-rt"})
    if name in row.tools:
        version, origin = row.tools[name], "From a package of Debian's or conda-forge's"
    elif is_our_toolchain and name in _FROM_ZIG:
        version, origin = f"zig-{row.tools['ziglang']}", "The copy that comes with zig"
    else:
        version, origin = None, "From the row's own compiler"
    return _component(
        f"{name}@{version}" if version else name,
        description=origin,
        licenses=name in _LICENCES and [{"expression": _LICENCES[name]}],
        name=name,
        type="library",
        version=version,
    )


def _component(ref: str, **fields: object) -> Component:
    return {"bom-ref": ref, **_filled(**fields)}


def _filled(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}
