"""`crossdock`, with made-up builds and checks. It fills the cache as real ones would."""

import sysconfig
from pathlib import Path
from unittest import mock

from tests.support import releases

from crossdock import cli
from crossdock.build.rows import Build
from crossdock.build.workspace import Workspace
from crossdock.check.forecast import forecast
from crossdock.manifest import Asset, TargetResult
from crossdock.support.cache import inputs, store

# A real build with setuptools uses about as many tools and other files.
_STAMPS = {f"tool{number}": "made up" for number in range(9)}
_TRACED = sorted(map(str, Path(sysconfig.get_path("stdlib")).glob("*/**/*.py")))[:500]
_MARKS = {path: inputs.mark(path) for path in _TRACED}


def make(build: Build, _: Workspace, products: Path) -> TargetResult:
    row, [name] = build.plan, build.file_names
    package, version = name.split("-")[:2]
    (products / releases.wheel(products, version, name=package).name).rename(products / name)
    inputs.current().paths.update(_MARKS)
    inputs.current().tools.update(_STAMPS)
    wheel = Asset.describe(products / name, "wheel")
    assets = (wheel.model_copy(update={"runtimes": row.system.runtimes}),)
    return row.unbuilt().model_copy(update={"files": assets}).with_checks(())


def check(build: Build, built: TargetResult, *_: object) -> TargetResult:
    passed = {"python": str(build.pythons[0]), "loaded": ("module.so",), "imported": ("module",)}
    checks = forecast(build.plan, build.file_names).checks
    return built.with_checks(check.model_copy(update=passed) for check in checks)


if __name__ == "__main__":
    for tool in _STAMPS:
        _STAMPS[tool] = store.stamp(store.provide(tool, tool, lambda _: None).name)
    with (
        mock.patch("crossdock.build.building.make", make),
        mock.patch("crossdock.check.checks.check_build", check),
    ):
        cli.main()
