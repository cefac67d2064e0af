"""The Scoop manifest."""

import json

from crossdock.manifest import MANIFEST, Manifest
from crossdock.render.installers.variants import (
    Variant,
    homepage,
    one_for_each_machine,
    top_folder,
    variants,
    version,
)

_ARCHES = {"x64": "64bit", "x86": "32bit", "arm64": "arm64"}


def file_name(name: str) -> str:
    """Scoop names the app after it."""
    return f"{name}-app.json" if f"{name}.json".lower() == MANIFEST else f"{name}.json"


def app_manifest(manifest: Manifest) -> str:
    chosen = one_for_each_machine(variants(manifest, "scoop"))
    app = {
        "version": version(manifest),
        "description": manifest.description or manifest.name,
        "homepage": homepage(manifest) or "",
        "license": "Unknown",
        "architecture": {_ARCHES[arch]: _entry(v, manifest) for (_, arch), v in chosen.items()},
    }
    return json.dumps(app, indent=4) + "\n"


def _entry(variant: Variant, manifest: Manifest) -> dict[str, list[str]]:
    entry = {
        "url": [f"{manifest.download_url or ''}{file.name}" for file in variant.files],
        "hash": [file.sha256 for file in variant.files],
        "bin": ["\\".join(program.parts) for program in variant.programs],
    }
    tops = ["" if file.name.endswith(".zip") else top_folder(manifest) for file in variant.files]
    return entry | ({"extract_dir": tops} if any(tops) else {})
