"""What can vouch for a wheel, or run it, when the row's own Pythons are not at hand."""

import pytest

from crossdock.check.forecast import forecast
from crossdock.manifest import vouchers_in
from crossdock.plan import make_plan


def planned(project, api, *settings):
    project.replace("pyproject.toml", 'wheel.py-api = "py3"', f'wheel.py-api = "{api}"')
    project.set_rows(*(f"{{id: r{n}, artifacts: wheel, {s}}}" for n, s in enumerate(settings)))
    rows = make_plan(project.root / "matrix.yaml").rows
    return [forecast(row, row.file_names) for row in rows]


def test_a_later_python_runs_a_stable_abi_wheel(project):
    [row] = planned(project, "cp310", "platform: linux-riscv64, python: '3.10'")
    assert row.verified == "emulated"


@pytest.mark.parametrize(
    ("platform", "other", "is_blocked"),
    [
        ("linux-riscv64", "linux-riscv64", False),
        ("linux-riscv64", "linux-arm64", True),
        ("windows-x64", "windows-x64", True),
    ],
)
def test_only_its_own_platform_vouches_and_only_as_a_last_resort(
    project, platform, other, is_blocked
):
    rows = planned(
        project, "", f"platform: {platform}, python: 3.15t", f"platform: {other}, python: 3.13"
    )
    assert bool(rows[0].unproven(vouchers_in(rows))) == is_blocked
