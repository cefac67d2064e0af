import re

import pytest
from tests.support.first_matrix import BUILT, PACKAGE, TABLE, left_out, planned, write


def test_the_wheels_own_cmake_options_are_taken_over(tmp_path):
    table = """[tool.cibuildwheel.linux.environment]
CMAKE_ARGS = "-DNATIVE=OFF -DSTALE=ON -DPREFIX=/opt -DCMAKE_CXX_FLAGS='-O2 -DLEVEL=1'"
SKBUILD_CMAKE_ARGS = "-DFETCH_ZLIB=ON;-DMY_TESTS=OFF;-DLATEST=ON"
[tool.cibuildwheel.linux.config-settings]
"cmake.define.LIST" = "a;b, c: d"
"cmake.define.RUN_TESTS" = "ON"
"""
    cmake = "mark_as_advanced(NATIVE PREFIX FETCH_ZLIB LEVEL LIST RUN_TESTS MY_TESTS LATEST)"
    assert planned(tmp_path, BUILT + table, cmake)["linux-x64"].row.defines == {
        "NATIVE": "OFF",
        "CMAKE_CXX_FLAGS": "-O2 -DLEVEL=1",
        "FETCH_ZLIB": "ON",
        "MY_TESTS": "OFF",
        "LATEST": "ON",
        "LIST": "a;b, c: d",
    }
    assert re.findall(r"CMake options \((\w+)", left_out(tmp_path)) == [
        "STALE",
        "PREFIX",
        "RUN_TESTS",
    ]


def row_of(root, table):
    return planned(root, TABLE + table)["linux-arm64"].row


def test_variables_are_carried_unless_only_the_container_has_them(tmp_path):
    row = row_of(
        tmp_path,
        """environment-pass = ["GIVEN"]
[tool.cibuildwheel.environment]
CFLAGS = "$CFLAGS -O3"
ON = "ON"
BOTH = "$ON, 3.10: #1"
HERE = "$(touch ran)"
HOMELY = "$HOME/a"
LDFLAGS = "-L/opt/lib"
CC = "gcc"
API_TOKEN = "planted"
MIRROR = "https://me:planted@example.org"
""",
    )
    assert row.env == {"CFLAGS": "-O3", "ON": "ON", "BOTH": "ON, 3.10: #1"}
    assert row.pass_env == ("GIVEN",)
    for names in ("HERE, HOMELY", "LDFLAGS", "CC", "API_TOKEN, MIRROR"):
        assert f"environment ({names})" in left_out(tmp_path)
    assert "planted" not in (tmp_path / "matrix.yaml").read_text()


@pytest.mark.parametrize(
    ("script", "commands", "requires"),
    [
        ("pip install -U pip 'cython>=3' && make gen", ("make gen",), ("cython>=3",)),
        ("set -e\necho hi\ncd src\nmake", ("sh -c 'cd src && make'",), ()),
        ("if true; then a && b; fi; c", ("sh -c 'if true; then a && b; fi'", "c"), ()),
        ("rm -f {package}/*.so", ("sh -c 'rm -f {project}/*.so'",), ()),
        ("sh {project}/local.sh", ("sh {project}/local.sh",), ()),
    ],
)
def test_steps_before_a_build_are_carried(tmp_path, script, commands, requires):
    write(tmp_path, {"local.sh": "#!/usr/bin/env sh\n# No curl here.\ntouch a"})
    row = row_of(tmp_path, f'before-build = """{script}"""')
    assert (row.before_build, row.build_requires) == (commands, requires)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("curl -O https://me:planted@example.org/a.tgz && tar xf a.tgz", "it downloads"),
        ("bash fetch.sh", "it downloads"),
        ("bash {project}/absent.sh", "absent.sh is not in this folder"),
        ("cp a.h /usr/include", "the container's own folders"),
        ("yum install -y rare-devel", "(rare-devel): crossdock does not know it"),
        ("yum install -y libffi-devel", "own code does not use it"),
    ],
)
def test_a_step_that_needs_the_container_is_reported(tmp_path, script, reason):
    write(tmp_path, {"fetch.sh": "wget $URL"})
    row = row_of(tmp_path, f'before-all = "{script}"')
    assert (row.before_build, row.packages) == ((), ())
    assert reason in left_out(tmp_path)
    assert "planted" not in left_out(tmp_path)


@pytest.mark.parametrize(
    "script",
    [
        "yum install -y gcc libyaml-devel || apk add --upgrade yaml-dev",
        "if [ -x /usr/bin/dnf ]; then dnf -y install libyaml-devel; fi",
        "apt-get update && apt-get install -y libyaml-dev",
    ],
)
def test_a_library_that_the_project_uses_comes_from_debian(tmp_path, script):
    write(tmp_path, {"a.h": "#include <yaml.h>"})
    row = row_of(tmp_path, f'before-all = "{script}"')
    assert (row.packages, row.before_build) == (("libyaml-dev",), ())


def test_setup_py_alone_names_the_project_and_the_libraries_that_it_always_links(tmp_path):
    code = "if shared:\n  libraries = ['lz4']\nsetup(name='a', x=Extension(libraries=['m', 'ffi']))"
    write(tmp_path, {"setup.py": code})
    row = planned(tmp_path)["linux-arm64"]
    assert (row.project.name, row.row.packages) == ("a", ("libffi-dev",))


def test_only_the_projects_own_repair_steps_are_kept(tmp_path):
    row = row_of(
        tmp_path,
        """repair-wheel-command = [
  "auditwheel repair --exclude 'libcuda.so*' --exclude=libb.so -w {dest_dir} {wheel}",
  "pipx run abi3audit --strict {wheel}",
  "uvx wheel tags --remove --python-tag py3 {dest_dir}/*.whl",
  "fix {wheel} {dest_dir}",
]""",
    )
    assert row.repair_wheel == (
        "wheel tags --remove --python-tag py3 {wheel}",
        "fix {wheel} {output}",
    )
    assert (row.external_libraries, row.build_requires) == (("libcuda.so*", "libb.so"), ("wheel",))


def test_the_android_row_works_beside_settings_that_cibuildwheel_refuses(tmp_path, monkeypatch):
    monkeypatch.setenv("ANDROID_HOME", str(tmp_path))
    rows = planned(tmp_path, f'{TABLE}before-build = "make"\nconfig-settings = {{a = ["1", "2"]}}')
    assert rows["linux-x64"].row.config_settings == {"a": ("1", "2")}
    assert rows["android-arm64"].file_names


def test_a_value_that_the_matrix_would_refuse_is_reported(tmp_path):
    assert row_of(tmp_path, 'environment-pass = "A$"').pass_env == ()
    assert "pass-env: a value cannot be 'A$'" in left_out(tmp_path)


def test_a_project_that_compiles_only_when_asked_is_asked(tmp_path):
    write(tmp_path, {"setup.py": 'if os.getenv("DEMO_USE_MYPYC") == "1": pass'})
    rows = planned(tmp_path, f'{PACKAGE}[build-system]\nrequires = ["mypy"]')
    assert rows["linux-x64"].row.env == {"DEMO_USE_MYPYC": "1"}


@pytest.mark.parametrize(
    ("texts", "packages"),
    [
        ({"src/a.c": "#include <png.h>"}, ("libpng-dev",)),
        ({"src/a.c": "#ifdef PNG\n#include <png.h>\n#endif"}, ()),
        ({"src/a.c": "#include <png.h>", "deps/png.h": ""}, ()),
        ({"examples/a.c": "#include <png.h>"}, ()),
    ],
)
def test_a_header_that_is_always_included_names_its_library(tmp_path, texts, packages):
    write(tmp_path, texts)
    assert row_of(tmp_path, "").packages == packages


def test_a_profile_guided_build_is_turned_off(tmp_path):
    write(tmp_path, {"setup.py": 'train = os.getenv("DEMO_USE_PGO", "1") == "1"'})
    assert row_of(tmp_path, "").env == {"DEMO_USE_PGO": "0"}
