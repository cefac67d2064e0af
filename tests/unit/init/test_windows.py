"""cibuildwheel's settings for Windows, as rows."""

import pytest
from tests.support.first_matrix import TABLE, left_out, planned, write

WINDOWS = TABLE + "[tool.cibuildwheel.windows]\n"
WORKFLOW = "jobs: {a: {runs-on: windows-2025, steps: [{uses: pypa/cibuildwheel@v3}]}}"


def test_an_x64_runner_also_builds_for_x86(tmp_path):
    write(tmp_path, {".github/workflows/a.yml": WORKFLOW})
    rows = planned(tmp_path, TABLE + 'build = "cp313-*"')
    names = [name for row in rows.values() for name in row.file_names if "-win" in name]
    assert [name.partition("-cp313-")[2] for name in names] == [
        "cp313-win_amd64.whl",
        "cp313-win32.whl",
    ]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (r"python {project}\tests\a.py", "python {project}/tests/a.py"),
        (r'python.exe -c "print(1, end=\"\n\")"', r'python -c "print(1, end=\"\n\")"'),
        (
            "set A=b c && cd /d {project} && check",
            """sh -c 'export A="b c" && cd {project} && check'""",
        ),
    ],
)
def test_a_command_for_cmd_is_rewritten(tmp_path, given, wanted):
    write(tmp_path, {"tests/a.py": ""})
    rows = planned(tmp_path, f"{WINDOWS}test-command = '{given}'")
    assert rows["windows-x64"].row.smoke.wheel == (wanted,)


def test_what_needs_windows_or_msvc_is_reported(tmp_path):
    settings = r"""before-build = 'tools\prepare.bat'
repair-wheel-command = 'delvewheel repair --no-dll "a.dll;b.dll" -w {dest_dir} {wheel}'
environment = {CL = "/DFAST", CFLAGS = "/O2", ROOT = 'C:/vcpkg'}
config-settings = {setup-args = ["--vsenv", "-Dfast=true"]}
"""
    row = planned(tmp_path, WINDOWS + settings)["windows-arm64"].row
    assert (row.before_build, row.external_libraries) == ((), ("a.dll", "b.dll"))
    assert dict(row.env) == {"CL": "/DFAST"}
    assert dict(row.config_settings) == {"setup-args": ("-Dfast=true",)}
    for item in ("tools/prepare.bat", "CFLAGS", "ROOT", "--vsenv"):
        assert item in left_out(tmp_path)
