"""A project's place in the cache: its frozen source, and each build's folder and log."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from crossdock.build.rows import RowPlan
from crossdock.source import history_view, staging
from crossdock.source.identity import Identity
from crossdock.support import files, jobserver
from crossdock.support.cache import store
from crossdock.support.cache.keys import digest, short_digest
from crossdock.support.jobserver import JobServer
lazy from crossdock.build import scm
lazy from crossdock.formats import archive


@dataclass(frozen=True)
class Workspace:
    folder: Path
    name: str  # the release's
    checkout: Path  # the user's folder, which holds the matrix
    identity: Identity
    listing: staging.Listing
    prefix: Path  # where the matrix's folder lies in its repository
    history: list[history_view.View]
    jobs: JobServer
    sdist: Path | None = None  # to build from, in place of the source
    _versions: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> Path:
        return self.folder / "source"

    @cached_property
    def source_digest(self) -> str:
        return digest(self.listing)

    def log(self, name: str) -> Path:
        return self.folder / "logs" / f"{name}.log"

    def products(self, name: str) -> Path:
        """Where a build's finished files wait for the output folder."""
        return self.folder / "products" / name

    def symbols(self, name: str) -> Path:
        """The debug symbols of the latest such build."""
        return self.folder / "symbols" / name

    @contextmanager
    def build_folder(self, name: str) -> Iterator[Path]:
        """An empty folder. Only a failed build's is left, until the next run."""
        # A new name each time, so that what a killed run left running cannot write into it.
        folder = files.fresh_folder(self.folder / "builds" / f"{name}-{os.urandom(4).hex()}")
        try:
            yield folder
        finally:
            for tree in folder.glob("*/"):
                self.jobs.take_back(tree)
        files.remove(folder)

    def objects(self, platform: str) -> Path:
        """ccache's folder."""
        return self.folder / "objects" / platform

    def stage(self, plan: RowPlan, tree: Path) -> Path:
        """Give a build its own copy of the source, since some write into theirs."""
        root = tree / "source" / self.prefix
        source = root / plan.row.source
        if self.sdist:
            source.parent.mkdir(parents=True, exist_ok=True)
            archive.unpack(self.sdist, tree / "sdist-contents").rename(source)
            return root
        staging.copy(self.source, self.listing, root)
        if plan.row.version_file:
            files.write_atomically(source / plan.row.version_file, f"{plan.version}\n")
        for number, view in enumerate(self.history):
            view.write(tree / "source", tree / f"git/{number}", is_clean=not self.identity.dirty)
        return root

    def scm_environment(self, plan: RowPlan) -> dict[str, str]:
        if not (plan.project and plan.project.uses_scm):
            return {}
        if (source := plan.row.source) not in self._versions:
            self._versions[source] = scm.version(self.checkout / source, self.identity)
        return {"SETUPTOOLS_SCM_PRETEND_VERSION": self._versions[source]}


@contextmanager
def open_workspace(name: str, root: Path, out: Path, identity: Identity) -> Iterator[Workspace]:
    """Freeze the source. Another run on the same project waits until this one is done."""
    folder = store.root() / "work" / f"{name}-{short_digest(root)}"
    with store.locked(folder, "another crossdock run on this project"):
        for leftovers in ("builds", "products"):
            files.remove(folder / leftovers)
        listing = staging.snapshot(root, out, folder / "source")
        store.mark_used(folder)
        views = history_view.views(root, identity)
        # A new name each time, so that what a killed run left running cannot take its tokens.
        with jobserver.serving(folder / "builds" / f".jobs-{os.urandom(4).hex()}") as jobs:
            yield Workspace(folder, name, root, identity, listing, *views, jobs)
