"""A universal file needs a Mac of each kind. No Mac is at hand, so each one's check is given."""

from dataclasses import replace
from functools import reduce

from crossdock.build import rows
from crossdock.check.checks import of_one_half
from crossdock.manifest import Asset, Check, TargetResult
from crossdock.matrix.model import Row
from crossdock.systems import PLATFORMS


def test_one_half_does_not_vouch_for_the_other(monkeypatch):
    plan = rows.RowPlan(Row(id="row", platform="macos-universal"), "")
    asset = Asset(name="a.whl", kind="wheel", sha256="", size=0, verified="not-run")
    built = plan.unbuilt().model_copy(update={"files": (asset,)})
    check = Check(file="a.whl", cpu="host", how="native", passed=True, loaded=("a.so",))
    results = []
    for name in ("macos-arm64", "macos-x64"):
        monkeypatch.setattr(rows, "host_platform", lambda name=name: PLATFORMS[name])
        # Each machine makes its own plan, which remembers the half that runs there.
        results.append(built.with_checks([of_one_half(check, replace(plan))]))
    assert (results[0].never_run(), len(results[0].unproven())) == (["a.so (x86_64)"], 1)
    both = reduce(TargetResult.joined, results)
    assert (both.verified, both.unproven()) == ("native", [])
