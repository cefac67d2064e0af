"""The one-line commands that install a release's programs."""

import shlex
from dataclasses import dataclass

from crossdock.manifest import Manifest
from crossdock.render.installers import scoop, scripts
from crossdock.render.installers.variants import variants


@dataclass(frozen=True)
class InstallCommand:
    installer: str  # sh, powershell or scoop
    file: str  # the asset that it runs
    platforms: tuple[str, ...]  # those that it installs on, in the order of the matrix
    text: str
    needs_download: bool  # it works only in a folder that holds `file` and the archive


def install_commands(manifest: Manifest, base_url: str | None = None) -> list[InstallCommand]:
    """Empty for a release with no programs.

    `base_url` is where the files are, and ends with a slash. By default that is the manifest's
    own address. With an empty one, the commands are for files that were downloaded.
    """
    url = manifest.download_url or "" if base_url is None else base_url
    is_mirror = url != manifest.download_url
    sh, ps1, app = scripts.SH, scripts.POWERSHELL, scoop.file_name(manifest.name)
    if not url:
        texts = {
            "sh": (sh, f"sh {sh}"),
            "powershell": (ps1, f"powershell -ExecutionPolicy Bypass -File {ps1}"),
        }
    elif is_mirror:
        script = f"([scriptblock]::Create((irm {_quoted(url + ps1)})))"
        texts = {
            "sh": (sh, f"curl -fsSL {shlex.quote(url + sh)} | sh -s -- --from {shlex.quote(url)}"),
            "powershell": (ps1, f"& {script} -From {_quoted(url)}"),
        }
    else:
        texts = {
            "sh": (sh, f"curl -fsSL {shlex.quote(url + sh)} | sh"),
            "powershell": (ps1, f"irm {_quoted(url + ps1)} | iex"),
            "scoop": (app, f"scoop install {_quoted(url + app)}"),
        }
    shipped, commands = {asset.name for asset in manifest.installers}, []
    for installer, (file, text) in texts.items():
        rows = {variant.id for variant in variants(manifest, installer)}
        platforms = (row.platform for name, row in manifest.targets.items() if name in rows)
        if rows and file in shipped:
            own = tuple(dict.fromkeys(platforms))
            commands.append(InstallCommand(installer, file, own, text, not url))
    return commands


def _quoted(word: str) -> str:
    """For PowerShell, which also takes typographic quotes as quotes."""
    if shlex.quote(word) == word and not {*word} & {",", "@"}:
        return word
    return "'" + "".join(c * 2 if c in "'\u2018\u2019\u201a\u201b" else c for c in word) + "'"
