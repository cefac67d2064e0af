"""Finished work, kept under a key of its inputs and with the tools and files that it used."""

import json
import os
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

import crossdock
from crossdock.manifest import TargetResult
from crossdock.support import activity, files
from crossdock.support.cache import store
from crossdock.support.cache.inputs import mark, recording
from crossdock.support.cache.keys import digest

# A thousand builds read much the same files, so a run looks at each once.
_stamp, _mark = cache(store.stamp), cache(mark)


def start_run() -> None:
    """Forget how an earlier run in this process found the tools and files."""
    _stamp.cache_clear()
    _mark.cache_clear()


def remembered(
    what: str,
    inputs: object,
    work: Callable[[], TargetResult],
    *,
    reuse: bool,
    products: Path | None = None,
) -> TargetResult:
    """What `work` gave for these inputs before, else what it gives now. A failure is not kept.

    `products` is the empty folder that `work` fills with the result's files, if it makes any.
    """
    entry = store.root() / "results" / digest(what, inputs, _own_code())[:32]
    with store.locked(entry, f"another run's {what}"):
        if reuse and (known := _recall(entry, products)):
            activity.step(f"{what}: unchanged, so taken from the cache")
            return known
        if products and any(products.iterdir()):
            files.fresh_folder(products)  # of what a damaged entry left
        with recording() as used:
            result = work()

        def fill(folder: Path) -> None:
            record = {
                "tools": used.tools,
                "paths": used.paths,
                "result": result.model_dump(mode="json"),
            }
            (folder / "record.json").write_text(json.dumps(record))
            if products:
                shutil.copytree(products, folder / "files")

        if result.status == "built" and used.is_complete:
            store.put(entry, fill)
        else:
            store.remove(entry)
        return result


def _recall(entry: Path, products: Path | None) -> TargetResult | None:
    try:
        record = json.loads((entry / "record.json").read_bytes())
        result = TargetResult.model_validate(record["result"])
        if any(_stamp(name) != stamp for name, stamp in record["tools"].items()):
            return None
        if any(_mark(path) != known for path, known in record["paths"].items()):
            return None
        if products:
            # Copies, so that a file changed in the output folder cannot change the cache.
            shutil.copytree(entry / "files", products, dirs_exist_ok=True)
            if not result.is_intact_in(products):
                return None
        store.mark_used(entry)
    except OSError, ValueError:
        return None
    return result


@cache
def _own_code() -> str:
    package = Path(crossdock.__file__).parent
    paths = (p for p in files.walk(package) if p.is_file() and "__pycache__" not in p.parts)
    return digest({os.path.relpath(path, package): files.sha256(path) for path in paths})
