"""Signed Debian packages, unpacked into the cache: no root, and nothing installed."""

import json
import platform
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
lazy import tarfile

from crossdock.hardware.architectures import ARCHES
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.support.errors import ToolError
lazy from crossdock.fetch.debian.binaries import choose, unpack_all
lazy from crossdock.fetch.debian.mirrors import Mirrors
lazy from crossdock.fetch.debian.sources import unpack_source

OLDSTABLE, STABLE, TESTING = "bookworm", "trixie", "forky"
GLIBC = {OLDSTABLE: "2.36", STABLE: "2.41"}
_VERSIONS = "packages.json"
_LAYOUT = 2  # of a root; raise it when the same packages would be unpacked otherwise


def unpacked(
    what: str,
    arch: str,
    packages: Iterable[str],
    suite: str = STABLE,
    finish: Callable[[Path], object] | None = None,
    variant: object = None,
    examine: Callable[[Path, dict[str, list[str]]], object] | None = None,
) -> Path:
    """A root that holds `packages` and all they depend on.

    `examine` sees it whole, with each package's paths, and `finish` sees it trimmed.
    `variant` keys what they do. Packages that are examined, for their licences, will be shipped.
    """
    names = sorted(set(packages))

    def fill(root: Path) -> None:
        # Mirrors lack the updates of some ports, and each is one more index to read.
        contents = _extract(what, _with_updates(suite) if examine else [suite], arch, names, root)
        if examine:
            examine(root, contents)
        _make_usable(root)
        if finish:
            finish(root)

    key = short_digest(names, variant, _LAYOUT)
    return store.provide(f"debian-{suite}-{arch}-{key}", what, fill)


def extract_alone(
    what: str,
    arch: str,
    packages: Iterable[str],
    root: Path,
    suite: str = STABLE,
    only: Sequence[str] = (),
) -> None:
    """Unpack `packages` into the empty `root`, without those that they depend on.

    `only` has globs for the paths that are wanted, if not all are.
    """
    _extract(what, [suite], arch, packages, root, alone=True, only=only)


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
    suites: list[str],
    arch: str,
    names: Iterable[str],
    root: Path,
    alone: bool = False,
    only: Sequence[str] = (),
) -> dict[str, list[str]]:
    with _mirrors(what) as mirrors:
        packages = choose(mirrors, suites, arch, names, alone)
        contents = unpack_all(mirrors, packages, root, only)
    versions = {package.name: package.version for package in packages}
    (root / _VERSIONS).write_text(json.dumps(versions, indent=1, sort_keys=True))
    return contents


def _make_usable(root: Path) -> None:
    """Do the little that installing would have done."""
    # QEMU prefers a path under the root to the host's, so these would hide the real ones.
    for name in ("dev", "proc", "run", "sys", "tmp", "var", "etc/apt", "usr/share/doc"):
        shutil.rmtree(root / name, ignore_errors=True)
    for name in ("lib", "lib64"):
        if (root / "usr" / name).is_dir() and not (root / name).exists():
            (root / name).symlink_to(f"usr/{name}")
    for alternative in ("blas", "lapack"):
        for library in root.glob(f"usr/lib/*/{alternative}/*.so*"):
            (library.parent.parent / library.name).symlink_to(f"{alternative}/{library.name}")
    # Without a cache of its own, the target's loader would read the host's.
    (root / "etc").mkdir(exist_ok=True)
    (root / "etc/ld.so.cache").touch()
