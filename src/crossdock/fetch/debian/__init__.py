"""Signed Debian packages, unpacked into the cache: no root, and nothing installed."""

import json
import os
import platform
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote
lazy import tarfile

from crossdock.hardware.architectures import ARCHES
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.support.environment import NETWORK
from crossdock.support.errors import CommandError, ToolError
lazy from crossdock.fetch.debian.mirrors import Mirrors
lazy from crossdock.fetch.debian.sources import unpack_source

OLDSTABLE, STABLE, TESTING = "bookworm", "trixie", "forky"
GLIBC = {OLDSTABLE: "2.36", STABLE: "2.41"}
HOST_PROGRAMS = ("apt-get", "dpkg-deb", "perl")
_VERSIONS = "packages.json"
# Mirrors lack the updates of some ports, and each is one more index to read.
_MAIN_SUITE_ONLY = '--setup-hook=sed -i -E "/-(security|updates) /d" "$1/etc/apt/sources.list"'
_DOWNLOAD_ALONE = (
    '--extract-hook=mkdir -p "$1/var/cache/apt/archives" && cd "$1/var/cache/apt/archives" && '
    "APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download {} && "
    'for package in *.deb; do dpkg-deb --extract "$package" "$1" || exit; done'
)


def unpacked(
    what: str,
    arch: str,
    packages: Iterable[str],
    suite: str = STABLE,
    finish: Callable[[Path], object] | None = None,
    variant: object = None,
    examine: Callable[[Path, dict[str, Path]], object] | None = None,
) -> Path:
    """A root that holds `packages` and all they depend on.

    `examine` sees it whole, with each package's file, and `finish` sees it trimmed.
    `variant` keys what they do. Packages that are examined, for their licences, will be shipped.
    """
    names = sorted(set(packages))

    def fill(root: Path) -> None:
        archives = _extract(what, suite, arch, names, root, is_shipped=bool(examine))
        if examine:
            examine(root, archives)
        _make_usable(root)
        if finish:
            finish(root)

    return store.provide(f"debian-{suite}-{arch}-{short_digest(names, variant)}", what, fill)


def extract_alone(
    what: str, arch: str, packages: Iterable[str], root: Path, suite: str = STABLE
) -> None:
    """Unpack `packages` into the empty `root`, without those that they depend on."""
    hook = _DOWNLOAD_ALONE.format(" ".join(packages))
    _extract(what, suite, arch, [], root, is_shipped=False, options=[hook])


def source(what: str, package: str, suite: str, folder: Path) -> str:
    """Unpack the upstream source of a source package into `folder`. Gives Debian's version."""
    with _mirrors(what) as mirrors:
        return unpack_source(mirrors, package, _with_updates(suite), folder)


def has_port(suite: str, arch: str) -> bool:
    return (suite, arch) != (OLDSTABLE, "riscv64")


def oldest_suite(arch: str) -> str:
    return OLDSTABLE if has_port(OLDSTABLE, arch) else STABLE


def host_arch() -> str:
    return next(arch.debian for arch in ARCHES.values() if arch.machine == platform.machine())


def version(root: Path, package: str) -> str:
    """Debian drops superseded files, so versions are recorded rather than pinned."""
    return str(json.loads((root / _VERSIONS).read_text()).get(package, "provided by another"))


def loader(root: Path) -> list[str | Path]:
    """The words that start a program of `root` on its own libc, which may be newer than ours."""
    path = next(root.glob("lib/*-linux-gnu*/ld*.so.?"))
    return [path, "--library-path", f"{path.parent}:{root}/usr/lib/{path.parent.name}"]


def _with_updates(suite: str) -> list[str]:
    return [suite] if suite == TESTING else [suite, f"{suite}-updates", f"{suite}-security"]


@contextmanager
def _mirrors(what: str) -> Iterator[Mirrors]:
    try:
        with closing(Mirrors()) as mirrors:
            yield mirrors
    except (ToolError, OSError, tarfile.TarError) as error:
        kind = type(error) if isinstance(error, ToolError) else ToolError
        raise kind(f"cannot get {what} from Debian: {error}") from None


def _extract(
    what: str,
    suite: str,
    arch: str,
    packages: list[str],
    root: Path,
    is_shipped: bool,
    options: Iterable[str] = (),
) -> dict[str, Path]:
    bootstrap = store.provide("mmdebstrap", "Debian's package extractor", _fetch_mmdebstrap)
    command: process.Command = [
        *("perl", bootstrap / "usr/bin/mmdebstrap", "--mode=chrootless", "--variant=extract"),
        f"--keyring={bootstrap / 'usr/share/keyrings/debian-archive-keyring.gpg'}",
        "--skip=check/signed-by,check/chrootless,essential/unlink,cleanup/apt/cache",
        '--aptopt=Acquire::Retries "3"',
        '--aptopt=APT::Sandbox::User "root"',
        *(f"--aptopt={line}" for line in _mirror_settings()),
        *([] if is_shipped else [_MAIN_SUITE_ONLY]),
        *options,
        *(f"--include={package}" for package in packages),
        *("--format=directory", f"--arch={arch}", suite, root),
    ]
    _download(what, command)
    archives = {p.name.partition("_")[0]: p for p in root.glob("var/cache/apt/archives/*.deb")}
    versions = {name: unquote(path.name.split("_")[1]) for name, path in archives.items()}
    (root / _VERSIONS).write_text(json.dumps(versions, indent=1, sort_keys=True))
    return archives


def _mirror_settings() -> list[str]:
    """What this machine's apt is told of its proxy and its mirror. mmdebstrap would not read it."""
    names = ("Acquire::http::Proxy", "Acquire::https::Proxy", "Acquire::Check-Valid-Until")
    return process.query(["apt-config", "dump", "--no-empty", *names], inherit=NETWORK).splitlines()


def _fetch_mmdebstrap(folder: Path) -> None:
    if missing := [name for name in HOST_PROGRAMS if not shutil.which(name)]:
        raise ToolError(
            f"{', '.join(missing)} not found: emulators and target Pythons come from Debian's "
            "archive, so run crossdock on Debian 12, Ubuntu 24.04 or later"
        )
    with files.scratch_folder() as scratch:
        (scratch / "lists/partial").mkdir(parents=True)
        # Private lists, and none of the machine's hooks, which expect to run as root.
        (scratch / "apt.conf").write_text(
            f'Dir::State::Lists "{scratch}/lists"; Dir::Cache "{scratch}"; Acquire::Retries "3";\n'
            "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n"
            "#clear APT::Update::Post-Invoke-Success;\n"
        )
        apt: process.Command = ["apt-get", "-c", scratch / "apt.conf"]
        # An unrelated source may be broken; the download says whether ours worked.
        process.run([*apt, "update"], inherit=NETWORK, check=False)
        _download("mmdebstrap", [*apt, "download", "mmdebstrap", "debian-archive-keyring"], scratch)
        for package in scratch.glob("*.deb"):
            process.run(["dpkg-deb", "--extract", package, folder])


def _download(what: str, command: process.Command, cwd: Path | None = None) -> None:
    try:
        process.run(command, cwd=cwd, inherit=NETWORK, timeout=3600, what="apt")
    except CommandError as error:
        advice = "check the package names and the network; once cached, it works offline"
        raise ToolError(f"cannot get {what} from Debian ({advice}): {error}") from None


def _make_usable(root: Path) -> None:
    """Do the little that installing would have done."""
    # QEMU prefers a path under the root to the host's, so these would hide the real ones.
    for name in ("dev", "proc", "run", "sys", "tmp", "var", "etc/apt", "usr/share/doc"):
        shutil.rmtree(root / name, ignore_errors=True)
    for name in ("lib", "lib64"):
        if (root / "usr" / name).is_dir() and not (root / name).exists():
            (root / name).symlink_to(f"usr/{name}")
    for path in files.walk(root):
        if path.is_symlink() and (target := path.readlink()).is_absolute():
            path.unlink()
            path.symlink_to(os.path.relpath(root / target.relative_to("/"), path.parent))
    for alternative in ("blas", "lapack"):
        for library in root.glob(f"usr/lib/*/{alternative}/*.so*"):
            (library.parent.parent / library.name).symlink_to(f"{alternative}/{library.name}")
    # Without a cache of its own, the target's loader would read the host's.
    (root / "etc").mkdir(exist_ok=True)
    (root / "etc/ld.so.cache").touch()
