"""From the names of packages to their files in a root."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from pathlib import Path

from crossdock.fetch.debian import release
from crossdock.fetch.debian.index import Index
from crossdock.fetch.debian.mirrors import Mirrors
from crossdock.fetch.debian.resolver import Package, Resolver
from crossdock.fetch.debian.unpacking import Root
from crossdock.support import activity

_AT_ONCE = 6


def choose(
    mirrors: Mirrors, suites: Sequence[str], arch: str, names: Iterable[str], alone: bool
) -> list[Package]:
    """From the first of `suites`, and from the others, which hold its updates."""
    main, *updates = (release.fetch(mirrors, suite) for suite in suites)
    # Debian ends the updates of some ports early.
    releases = [main, *(each for each in updates if arch in each.architectures)]
    with ExitStack() as stack:
        indexes = [stack.enter_context(closing(Index(mirrors, each, arch))) for each in releases]
        resolver = Resolver(indexes, f"{main.suite} for {arch}")
        return [*map(resolver.named, names)] if alone else resolver.with_dependencies(names)


def unpack_all(
    mirrors: Mirrors, packages: Sequence[Package], path: Path, only: Sequence[str] = ()
) -> dict[str, list[str]]:
    """`packages` are in the order of installation. Gives the paths of each."""
    root = Root(path, [package.name for package in packages], only)

    def unpack(package: Package) -> list[str]:
        return root.unpack(package.name, mirrors.cached(package.addresses, package.file))

    for package in packages:
        activity.current().log(f"{package.name} {package.version}\n")
    largest_first = sorted(packages, key=lambda package: -package.file.size)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        futures = {pool.submit(unpack, package): package.name for package in largest_first}
        try:
            contents = {futures[future]: future.result() for future in as_completed(futures)}
        except BaseException:
            mirrors.close()
            pool.shutdown(cancel_futures=True)
            raise
    root.make_links()
    return contents
