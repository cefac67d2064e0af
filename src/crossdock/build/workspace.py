"""A project's place in the cache: its frozen source, and each row's build tree and log."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crossdock.plan import Plan
from crossdock.source import staging
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import digest, short_digest


@dataclass(frozen=True)
class Workspace:
    folder: Path
    listing: staging.Listing

    @property
    def source(self) -> Path:
        return self.folder / "source"

    @property
    def source_digest(self) -> str:
        return digest(self.listing)

    def log(self, row_id: str) -> Path:
        return self.folder / "logs" / f"{row_id}.log"

    def products(self, row_id: str) -> Path:
        """Where a row's finished files wait for the output folder."""
        return self.folder / "products" / row_id

    @contextmanager
    def build_tree(self, row_id: str, fresh: bool) -> Iterator[Path]:
        """A row's build tree. After a good build it is moved aside, out of its artifacts' reach."""
        tree = self.folder / "rows" / row_id
        parked = tree.with_name(f"{row_id}~parked")
        if parked.exists():
            parked.replace(files.fresh_folder(tree))
        if fresh or not tree.exists():
            files.fresh_folder(tree)
        yield tree
        tree.rename(parked)


@contextmanager
def open_workspace(plan: Plan) -> Iterator[Workspace]:
    """Freeze the source. Another run on the same project waits until this one is done."""
    folder = store.root() / "work" / f"{plan.matrix.name}-{short_digest(plan.root)}"
    with store.locked(folder, "another crossdock run on this project"):
        listing = staging.snapshot(plan.root, plan.out, folder / "source")
        store.mark_used(folder)
        yield Workspace(folder, listing)
