"""What the page and the notes say of one file."""

import pytest

from crossdock.manifest import Asset, Check, TargetResult
from crossdock.render import needs
from crossdock.render.evidence import evidence


def row(name, platform="linux-x64", checks=(), **fields):
    kind = "wheel" if name.endswith(".whl") else "archive"
    asset = Asset(name=name, kind=kind, sha256="", size=0, verified="not-run", **fields)
    target = TargetResult(status="built", label="", group="", platform=platform, files=(asset,))
    return target.with_checks(Check(file=name, passed=True, **check) for check in checks)


@pytest.mark.parametrize(
    ("tags", "platform", "python", "said"),
    [
        (
            "cp312-cp312-macosx_10_13_x86_64",
            "macos-x64",
            None,
            "macOS 10.13+, Python 3.12, pip 20.3+",
        ),
        ("cp311-abi3-win_amd64", "windows-x64", ">=3.9", "Python 3.11+"),
        ("cp314-cp314t-win32", "windows-x86", None, "free-threaded Python 3.14, pip 24.1+"),
        ("pp311-pypy311_pp73-win_amd64", "windows-x64", None, "PyPy 3.11"),
        ("py2.py3-none-any", "any", ">=3.9,<3.13", "Python >=3.9,<3.13"),
        (
            "py3-none-musllinux_1_2_riscv64",
            "musl-riscv64",
            None,
            "musl 1.2+ (Alpine), Python 3, pip 21.2+",
        ),
        ("py3-none-freebsd_14_0_amd64", "of-a-later-crossdock", None, "Python 3"),
    ],
)
def test_a_wheels_needs_follow_its_tags(tags, platform, python, said):
    target = row(f"a_1_b-1.0-{tags}.whl", platform, requires_python=python)
    assert ", ".join(needs.of_file(target.files[0], target)) == said


@pytest.mark.parametrize(
    ("checks", "said"),
    [
        (
            [{"cpu": "host", "how": "native", "loaded": ["bin/a"], "not_loaded": ["bin/b"]}],
            "Only partly tested|Ran a on real hardware.|No test ran b.",
        ),
        (
            [{"cpu": "of-a-later-crossdock", "how": "simulated"}, {"cpu": "host", "how": "native"}],
            "Tested partly on real hardware, partly in a simulator|"
            "Ran it on real hardware and in a simulator (of-a-later-crossdock).|",
        ),
        ([{"cpu": "xcode", "how": "not-run"}], "Tested only by linking it with Xcode||"),
        (
            [],
            "Built, but not tested||No test has started it, because the tests ran on Linux, "
            "which cannot run programs for ios.",
        ),
    ],
)
def test_it_says_what_ran_and_what_did_not(checks, said):
    target = row("a.zip", checks=checks, why_not_run="Linux cannot run programs for ios")
    found = evidence(target.files[0], target.checks)
    assert f"{found.headline}|{found.ran}|{found.gap}" == said
