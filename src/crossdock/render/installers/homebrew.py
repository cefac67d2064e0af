"""The Homebrew formula."""

import json
import re

from crossdock.manifest import Manifest
from crossdock.render import templating
from crossdock.render.installers.variants import homepage, one_for_each_machine, variants, version
from crossdock.systems.base import System

_CPUS = {"arm64": "arm", "x64": "intel"}


def serves(system: System) -> bool:
    return "homebrew" in system.installers and any(arch.name in _CPUS for arch in system.arches)


def class_name(name: str) -> str | None:
    """The one that Homebrew expects in `name`.rb, if Ruby allows it."""
    joined = re.sub(r"[-_.]([a-z0-9])", lambda match: match[1].upper(), name.capitalize())
    return joined if re.fullmatch(r"[A-Z]\w*", joined) else None


def formula(manifest: Manifest) -> str:
    offered = (v for v in variants(manifest, "homebrew") if serves(v.system))
    machines = [
        (family, _CPUS[arch], variant)
        for (family, arch), variant in one_for_each_machine(offered).items()
        if arch in _CPUS
    ]
    template = templating.environment(string=_string).get_template("installers/formula.rb.j2")
    return template.render(
        manifest=manifest,
        class_name=class_name(manifest.name),
        version=version(manifest),
        homepage=homepage(manifest),
        machines=machines,
    )


def _string(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False).replace("#", r"\#")
