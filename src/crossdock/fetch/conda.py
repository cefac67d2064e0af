"""conda-forge's packages, unpacked into the cache. Each is checked against its indexed hash."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
lazy import asyncio

lazy import rattler
lazy from rattler.package_streaming import download_and_extract

from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.support.errors import ToolError

_CHANNEL = "conda-forge"
# What a solver for another system has to be told of it.
_SYSTEMS = {
    "win": {"__win": "10"},
    "osx": {"__unix": "0", "__osx": "14"},
    "linux": {"__unix": "0", "__linux": "5.10", "__glibc": "2.36"},
}


def unpacked(what: str, subdir: str, specs: Iterable[str]) -> Path:
    """A prefix for a conda platform such as `win-64`. No package's scripts are run."""
    wanted = sorted(specs)

    def fill(prefix: Path) -> None:
        with _downloading(what) as downloads:
            asyncio.run(_install(subdir, wanted, prefix, downloads))

    return store.provide(f"conda-{subdir}-{short_digest(wanted)}", what, fill)


def extract_alone(what: str, subdir: str, spec: str, folder: Path) -> None:
    """Unpack one package as it is, without those that it depends on."""
    with _downloading(what) as downloads:
        asyncio.run(_extract(subdir, spec, folder, downloads))


def version(prefix: Path, package: str) -> str:
    records = (
        json.loads(path.read_bytes()) for path in prefix.glob(f"conda-meta/{package}-*.json")
    )
    return next(str(record["version"]) for record in records if record["name"] == package)


@contextmanager
def _downloading(what: str) -> Iterator[Path]:
    try:
        with files.scratch_folder() as downloads:
            yield downloads
    except Exception as error:  # rattler's errors have no base class of their own
        advice = "check the version and the network; once cached, it works offline"
        raise ToolError(f"cannot get {what} from {_CHANNEL} ({advice}): {error}") from None


async def _extract(subdir: str, spec: str, folder: Path, downloads: Path) -> None:
    gateway = rattler.Gateway(cache_dir=downloads)
    found = await gateway.query([_CHANNEL], [rattler.Subdir(subdir)], [spec], recursive=False)
    records = [record for each in found for record in each if "__win" not in record.depends]
    if not records:
        raise LookupError(f"there is no {spec}")
    # The newest version's first build, since a later one would change what is linked.
    record = max(records, key=lambda record: (record.version, -record.build_number))
    await download_and_extract(rattler.Client(), record.url, folder, record.sha256)


async def _install(subdir: str, specs: list[str], prefix: Path, downloads: Path) -> None:

    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(number), rattler.BuildString("0")
        )
        for name, number in _SYSTEMS[subdir.partition("-")[0]].items()
    ]
    platform = rattler.Subdir(subdir)
    records = await rattler.solve(
        [_CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads),
        platforms=[platform, "noarch"],
        virtual_packages=system,
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads,
        platform=platform,
        execute_link_scripts=False,
        show_progress=False,
    )
