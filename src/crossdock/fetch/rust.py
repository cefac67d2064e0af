"""A Rust that has a target's standard library: the user's own, or else conda-forge's."""

import json
import os
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import conda
from crossdock.hardware.architectures import Arch
from crossdock.support import files, process
from crossdock.support.cache import inputs, store
from crossdock.support.errors import CommandError, InputError, ToolError

_RUSTUP = ("HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN")
_NUMBERED = re.compile(r"\d+\.\d+(\.\d+)?")


@dataclass(frozen=True)
class Rust:
    rustc: Path
    cargo: Path
    version: str
    sysroots: tuple[Path, ...]  # together they have the host's and the target's standard library


def for_target(target: str, host: Arch, source: Path, top: Path) -> Rust:
    """A rust-toolchain.toml in `source`, or above it as far as `top`, chooses the version."""
    channel = _channel(source, top)
    if own := _users_own(target, host, source, channel):
        return own
    option = f" --toolchain {channel}" if channel else ""
    cure = f"install Rust with rustup, and run `rustup target add{option} {target}`"
    lack = (
        f"there is no Rust{f' {channel}' if channel else ''} with a standard library for {target}"
    )
    if channel and not _NUMBERED.fullmatch(channel):
        raise ToolError(f"{lack}; {cure}")
    try:
        return _from_conda(target, host, channel)
    except ToolError as error:
        raise ToolError(f"{lack}; {cure}\n{error}") from None


def cargo_home() -> Path:
    """The user's."""
    return Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")


def _channel(source: Path, top: Path) -> str:
    """Empty where any stable Rust will do."""
    folders = (folder for folder in (source, *source.parents) if folder.is_relative_to(top))
    paths = (folder / f"rust-toolchain{end}" for folder in folders for end in ("", ".toml"))
    if not (path := next(filter(Path.is_file, paths), None)):
        return ""
    text = files.lenient_text(path).strip()
    channel: object = text  # the older form of the file holds only this
    if path.suffix or "\n" in text:
        try:
            channel = tomllib.loads(text)["toolchain"].get("channel", "")
        except ValueError, KeyError, AttributeError:
            channel = None
    if not isinstance(channel, str) or not re.fullmatch(r"[\w.-]*", channel):
        raise InputError(f'cannot read {path.name}; write channel = "1.94" under [toolchain]')
    return "" if channel == "stable" else channel


def _users_own(target: str, host: Arch, source: Path, channel: str) -> Rust | None:
    """The programs behind rustup's proxies, which would find nothing from a build's empty HOME."""
    search = os.pathsep.join([*os.get_exec_path(), str(cargo_home() / "bin")])
    if not (rustc := shutil.which("rustc", path=search)):
        return None
    # `rustup default` writes this file, and a finished build is then out of date.
    settings = f"{os.environ.get('RUSTUP_HOME') or Path.home() / '.rustup'}/settings.toml"
    inputs.current().paths[settings] = inputs.mark(settings)

    def ask(*words: str) -> str:
        command = ["env", "RUSTUP_AUTO_INSTALL=0", rustc, *words]
        return process.query(command, cwd=source, inherit=_RUSTUP).strip()

    try:
        sysroot, version = Path(ask("--print=sysroot")), ask("--version").split()[1]
    except CommandError, IndexError:  # rustup lacks the toolchain that the project names
        return None
    cargo = shutil.which("cargo", path=f"{sysroot}/bin{os.pathsep}{search}")
    has_library = any(sysroot.glob(f"lib/rustlib/{target}/lib/libstd-*.rlib"))
    if not (cargo and has_library and _is_of(channel, version)):
        return None
    real = shutil.which("rustc", path=sysroot / "bin") or rustc
    return Rust(Path(real), Path(cargo), version, (sysroot,))


def _is_of(channel: str, version: str) -> bool:
    """rustup sees to this, but a distribution's Rust reads no rust-toolchain.toml."""
    release = channel.partition("-")[0]
    if _NUMBERED.fullmatch(release):
        return f"{version}.".startswith(f"{release}.")
    return release not in ("beta", "nightly") or release in version


def _from_conda(target: str, host: Arch, channel: str) -> Rust:
    """The library chooses the version, since only the compiler that made it can read it."""
    for_the_target = _library(target, channel)
    version = str(json.loads((for_the_target / "info/index.json").read_bytes())["version"])
    for_the_host = for_the_target if target == host.rust else _library(host.rust, version)
    # Alone, since it depends on a whole GCC only to have a linker.
    compiler = _package(f"Rust {version}", host.conda, "rust", version)
    sysroots = tuple(dict.fromkeys((for_the_host, for_the_target, compiler)))
    return Rust(compiler / "bin/rustc", compiler / "bin/cargo", version, sysroots)


def _library(target: str, version: str) -> Path:
    what = f"Rust's standard library for {target}"
    return _package(what, "noarch", f"rust-std-{target}", version)


def _package(what: str, subdir: str, name: str, version: str) -> Path:
    def fill(folder: Path) -> None:
        conda.extract_alone(what, subdir, f"{name} {version}.*" if version else name, folder)
        files.remove(folder / "share/doc")

    return store.provide(f"conda-{subdir}-{name}-{version or 'newest'}", what, fill)
