"""A project's crates, fetched with the user's cargo settings before a build that has none."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from crossdock.fetch.rust import Rust, cargo_home
from crossdock.support import activity, process
from crossdock.support.cache import inputs
from crossdock.support.environment import NETWORK
from crossdock.support.errors import CommandError, ToolError

_USERS_OWN = (
    *NETWORK,
    *("CARGO_HOME", "CARGO_HTTP_*", "CARGO_NET_*", "CARGO_REGISTRY_*", "CARGO_REGISTRIES_*"),
    *("GIT_SSH*", "SSH_AUTH_SOCK"),
)
_ADVICE = "check the manifest, the network and your cargo configuration; `cargo fetch` should work"


def vendor(rust: Rust, source: Path, manifests: Sequence[str], folder: Path) -> str:
    """Copy all that `manifests` depend on to `folder`. Gives the configuration that uses them."""
    activity.step("fetching crates")
    first, *others = manifests
    command: process.Command = [
        *(rust.cargo, "vendor", "--color=never", "--respect-source-config", "--versioned-dirs"),
        f"--manifest-path={first}",
        *(f"--sync={other}" for other in others),
        folder,
    ]
    env = {"RUSTC": str(rust.rustc), "RUSTC_WRAPPER": "", "RUSTC_WORKSPACE_WRAPPER": ""}
    try:
        output = process.run(command, cwd=source, env=env, inherit=_USERS_OWN).output
    except CommandError as error:
        cause = process.excerpt(error.output)
        raise ToolError(f"cannot get the project's crates ({_ADVICE})\n{cause}") from None
    if not (sources := re.search(r"^\[source\..*", output, re.MULTILINE | re.DOTALL)):
        return ""
    if re.search(r"^ *Locking \d", output, re.MULTILINE):
        activity.current().log("This build will not be reused, since no Cargo.lock pins it.\n")
        inputs.current().is_complete = False
    return "\n".join([*_registries(), sources[0]])


def _registries() -> Iterator[str]:
    """A manifest knows a private registry only by its name, so the build needs its address."""
    indexes: dict[str, str] = {}
    for name in ("config.toml", "config"):
        with suppress(OSError, ValueError, LookupError):
            tables = tomllib.loads((cargo_home() / name).read_text(encoding="utf-8"))["registries"]
            indexes |= {key: table["index"] for key, table in tables.items() if "index" in table}
    for variable, index in os.environ.items():
        if found := re.fullmatch(r"CARGO_REGISTRIES_(\w+)_INDEX", variable):
            name = found[1].lower()
            indexes |= dict.fromkeys((name, name.replace("_", "-")), index)
    for name, index in indexes.items():
        address = activity.LOGIN.sub("", index) if "http" in index.partition(":")[0] else index
        yield f"registries.{json.dumps(name)}.index = {json.dumps(address)}"
