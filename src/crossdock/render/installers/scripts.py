"""install.sh and install.ps1."""

import json
import shlex

from crossdock.hardware.architectures import ARCHES
from crossdock.manifest import Manifest
from crossdock.render import templating
from crossdock.render.installers.variants import top_folder, variants

SH, POWERSHELL = "install.sh", "install.ps1"


def sh(manifest: Manifest) -> str:
    environment = templating.environment(word=lambda text: shlex.quote(str(text or "")))
    # `${#name}` would start a comment.
    environment.comment_start_string = "{##"
    return environment.get_template(f"installers/{SH}.j2").render(
        manifest=manifest,
        top=top_folder(manifest),
        variants=variants(manifest, "sh"),
        arches=ARCHES.values(),
    )


def powershell(manifest: Manifest) -> str:
    release = {
        "name": manifest.name,
        "tag": manifest.tag,
        "top": top_folder(manifest),
        "url": manifest.download_url or "",
        "variants": [
            {
                "id": variant.id,
                "label": variant.label,
                "arch": variant.system.arch.name,
                "files": [{"name": file.name, "sha256": file.sha256} for file in variant.files],
                "programs": list(map(str, variant.programs)),
                "libraries": variant.archive.external_libraries or (),
            }
            for variant in variants(manifest, "powershell")
        ],
    }
    # As JSON it is ASCII, which Windows PowerShell reads rightly in every code page.
    # It lies in a string in which PowerShell would act on $ and `.
    text = json.dumps(release, indent=2).replace("$", r"\u0024").replace("`", r"\u0060")
    template = templating.environment().get_template(f"installers/{POWERSHELL}.j2")
    return template.render(manifest=manifest, release=text)
