import pytest

from crossdock.matrix.machines import build_runner, native_runners
from crossdock.matrix.model import Row

LINUX = "ubuntu-24.04"


@pytest.mark.parametrize(
    ("platform", "settings", "runners"),
    [
        ("linux-arm64", {}, [LINUX]),
        ("linux-arm64", {"native-runner": "arm"}, [LINUX, "arm"]),
        ("macos-x64", {}, [LINUX, "macos-15-intel"]),
        ("macos-x64", {"native-runner": "none"}, [LINUX]),
        ("macos-x64", {"artifacts": "sdist"}, [LINUX]),
        ("macos-universal", {}, [LINUX, "macos-15", "macos-15-intel"]),
        ("macos-universal", {"native-runner": "mine"}, [LINUX, "mine", "macos-15-intel"]),
        ("macos-universal", {"builder": "cibuildwheel"}, ["macos-15", "macos-15-intel"]),
        ("windows-x86", {}, [LINUX, "windows-2025"]),
        ("windows-x64", {"builder": "cibuildwheel"}, ["windows-2025"]),
        ("ios", {}, [LINUX, "macos-15"]),
        ("ios", {"builder": "cibuildwheel", "runner": "macos-26"}, ["macos-26", "macos-15"]),
        ("pyodide", {"builder": "cibuildwheel"}, [LINUX]),
    ],
)
def test_where_a_row_is_built_and_then_run(platform, settings, runners):
    row = Row.model_validate({"id": "row", "platform": platform, **settings})
    assert [build_runner(row), *native_runners(row)] == runners
