"""Wheels from maturin, which only builds them: the repair, tag and audit are as for any wheel."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crossdock.build.backends import pep517
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.support import files
lazy from crossdock.formats import wheel

_ARGUMENTS = "MATURIN_PEP517_ARGS"
_SETTINGS = ("maturin.build-args", "build-args")


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    yield from pep517.refusals(plan, source)
    if plan.project and not plan.project.cargo_manifests:
        yield "source", f"{source} has no Cargo.toml; set manifest-path under [tool.maturin]"


def build(job: Job) -> Built:
    built, output = pep517.call_hooks(_without_repair(job), {})
    for path in built.wheels:
        _remove_build_path(path, job.tree)
    return pep517.requiring_machine_code(job, built, output)


def _without_repair(job: Job) -> Job:
    """maturin reads only one of the three places for its arguments, so they are joined."""
    others = dict(job.row.config_settings)
    given = [job.env.get(_ARGUMENTS, ""), *(v for name in _SETTINGS for v in others.pop(name, ()))]
    # It would look for the target's libraries among this machine's.
    own = [] if "auditwheel" in str(given) else ["--auditwheel=skip"]
    env = {**job.env, _ARGUMENTS: " ".join([*own, *given])}
    return replace(job, env=env, row=job.row.model_copy(update={"config_settings": others}))


def _remove_build_path(path: Path, tree: Path) -> None:
    """Its bill of materials names each local crate by its folder."""
    with files.scratch_folder() as scratch:
        contents = wheel.unpack(path, scratch)
        for sbom in wheel.dist_info(contents).glob("sboms/*.json"):
            text = sbom.read_text(encoding="utf-8")
            text = text.replace(tree.as_uri(), "file://").replace(str(tree), "")
            sbom.write_text(text, encoding="utf-8")
        wheel.pack(contents, path, timestamp=0, compress=False)
