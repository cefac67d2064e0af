"""`rustc` and `cargo` commands that build offline for one target, the same in any folder."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from crossdock.fetch.rust import Rust
from crossdock.support import files, process
from crossdock.support.cache import store

# A script and not RUSTFLAGS, which would take the place of the project's own flags.
_ARGUMENTS = """\
case " $* " in *" --target"*) side=target ;; *) side=host ;; esac
for word; do
    shift
    case $word in
    # A release is never for the CPU that builds it. An empty `remark` stands in, and does nothing.
    *target[-_]cpu=native) word=${word%%target?cpu=*}remark= ;;
    # Symbols' names come from this hash, and cargo's has the path of a crate outside the workspace.
    metadata=*) word=metadata=$side${CARGO_MANIFEST_DIR#"$tree"} ;;
    esac
    set -- "$@" "$word"
done"""


def write_commands(rust: Rust, folder: Path, tree: Path, config: str) -> dict[str, str]:
    """Fill the empty `folder`, whose bin/ is for PATH. `config` overrides the project's own."""
    sysroot = _joined(rust.sysroots, folder / "sysroot")
    # The last match counts. With rust-src installed, rustc would name the library's real files.
    library = f"/rustc/{_commit(rust)}"
    prefixes = {store.tools(): "tools", tree: "."}
    prefixes |= {root / "lib/rustlib/src/rust": library for root in (sysroot, *rust.sysroots)}
    flags = [f"--remap-path-prefix={old}={new}" for old, new in prefixes.items()]
    rustc = shlex.join([str(rust.rustc), f"--sysroot={sysroot}"])
    script = f'tree={shlex.quote(str(tree))}\n{_ARGUMENTS}\nexec {rustc} "$@" {shlex.join(flags)}'
    (folder / "config.toml").write_text(config)
    cargo = (rust.cargo, "--config", folder / "config.toml")
    return {
        "RUSTC": str(files.write_script(folder / "bin/rustc", script)),
        "CARGO": str(files.write_launcher(folder / "bin/cargo", *cargo)),
        "CARGO_HOME": str(folder),
        "CARGO_NET_OFFLINE": "true",
        "CARGO_BUILD_JOBS": str(process.cores()),
        # Cargo reads .cargo/ in each folder above the build, and so the user's. Only this stops it.
        "__CARGO_TEST_ROOT": str(tree),
        "MATURIN_NO_INSTALL_RUST": "1",
    }


def compiler_variables(target: str, commands: Mapping[str, str]) -> dict[str, str]:
    """Has cargo link for `target`, and the cc crate compile for it, with CC and the like."""
    name = target.replace("-", "_")
    variables = {
        f"{tool}_{name}": commands[tool]
        for tool in ("CC", "CXX", "AR", "RANLIB")
        if tool in commands
    }
    return variables | {f"CARGO_TARGET_{name.upper()}_LINKER": commands.get("CC", "cc")}


def _joined(sysroots: tuple[Path, ...], joined: Path) -> Path:
    if len(sysroots) == 1:
        return sysroots[0]
    for root in sysroots:
        for part in root.glob("lib/rustlib/*-*-*/*"):
            link = joined / part.relative_to(root)
            link.parent.mkdir(parents=True, exist_ok=True)
            if not link.exists():
                link.symlink_to(part)
    return joined


def _commit(rust: Rust) -> str:
    details = process.query([rust.rustc, "--version", "--verbose"])
    return details.partition("commit-hash: ")[2].partition("\n")[0]
