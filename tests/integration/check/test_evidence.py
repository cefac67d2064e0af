"""A file's status follows from what was really imported, loaded and started."""

import pytest
from tests.support.modules import CMAKE, empty_project, with_module, with_rows

X64 = "{id: x64, platform: linux-x64, artifacts: %s, smoke: {cpus: host, %s}}"
HATCH = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "demo"
version = "1.0"
"""


@pytest.fixture
def demo(tmp_path):
    return empty_project(tmp_path / "demo")


def row(project, tag="b1"):
    return next(iter(project.manifest(tag)["targets"].values()))


@pytest.mark.parametrize(
    ("code", "metadata", "smoke", "cause"),
    [
        ("import six", "", "requires: six", "only its own dependencies exited"),
        ("import os; os._exit(0)", "", "", "exited before all was loaded"),
        ("", '[project.scripts]\ndemo = "demo:absent"', "", "has no attribute 'absent'"),
        ("", '[project.entry-points.host]\ndemo = "demo.gone"', "", "No module named 'demo.gone'"),
        ("import six", 'dependencies = ["six"]', "requires: iniconfig", None),
        ("", '[project.entry-points.host]\ndemo = "demo.plugin"', "", None),
    ],
)
def test_a_pure_wheel_is_imported_as_a_user_has_it(demo, code, metadata, smoke, cause):
    demo.write("pyproject.toml", HATCH + metadata)
    demo.write("demo/__init__.py", code)
    demo.write("demo/plugin.py", "import its_host")
    with_rows(demo, f"{{id: any, platform: any, artifacts: wheel, smoke: {{{smoke}}}}}")
    assert (cause or "ran on host") in demo.crossdock("release", expect=bool(cause))


def test_a_program_that_nothing_starts_keeps_its_archive_not_run(demo):
    demo.write("main.c", "int main(void) { return 0; }")
    demo.write(
        "opener.c",
        "#include <dlfcn.h>\nint own;\n"
        'int main(void) { return !dlopen("libplugin.so", RTLD_NOW); }',
    )
    demo.write("plugin.c", "extern int own;\nint get(void) { return own; }")
    demo.write(
        "CMakeLists.txt",
        f"{CMAKE}add_executable(idle main.c)\nadd_executable(opener opener.c)\n"
        "set_target_properties(opener PROPERTIES ENABLE_EXPORTS ON)\n"
        "target_link_libraries(opener dl)\nadd_library(plugin MODULE plugin.c)\n"
        "install(TARGETS idle opener plugin LIBRARY DESTINATION lib)\n",
    )
    for count, (commands, printed, verified) in enumerate(
        [
            ("bin/idle", "nothing ran bin/opener, lib/libplugin.so;", "not-run"),
            ("\"sh -c 'bin/idle; bin/opener'\"", "ran on x86-64, host", "native"),
            ("sh -c true", "the commands started none of its binaries", "not-run"),
        ],
        start=1,
    ):
        with_rows(demo, X64 % ("archive", f"archive: {commands}"))
        assert printed in demo.crossdock("release", expect=count == 3)
        assert row(demo, f"b{count}")["verified"] == verified


def test_a_module_must_run_on_some_cpu_whatever_its_name(demo):
    with_module(demo, "sum_avx512", '__asm__ volatile("ud2");')
    with_rows(demo, X64 % ("wheel", ""))
    assert "illegal instruction on every CPU tried" in demo.crossdock("release", expect=1)
    with_rows(demo, X64 % ("wheel", "allow-not-run: true"))
    demo.crossdock("release")
    assert row(demo, "b2")["verified"] == "not-run"


def test_a_module_under_another_name_than_its_own_is_imported(demo):
    with_module(demo, "core")
    demo.replace("module.c", "PyInit_core", "PyInit_other")
    with_rows(demo, X64 % ("wheel", ""))
    assert "does not define module export function" in demo.crossdock("release", expect=1)


@pytest.mark.parametrize(
    ("left_out", "cause"),
    [("module.c", "module.c"), ("demo/data.txt", "FileNotFoundError"), ("nothing", None)],
)
def test_an_sdist_gives_a_wheel_that_works(demo, left_out, cause):
    with_module(demo, "core")
    demo.write("demo/data.txt", "")
    demo.write("demo/__init__.py", "open(__file__.replace('__init__.py', 'data.txt'))")
    settings = f'[tool.scikit-build]\nsdist.exclude = ["{left_out}"]\n[project]'
    demo.replace("pyproject.toml", "[project]", settings)
    with_rows(demo, "{id: sdist, platform: any, artifacts: sdist}")
    assert (cause or "ran on host") in demo.crossdock("release", expect=bool(cause))


def test_neither_a_build_nor_a_test_can_change_a_fetched_tool(demo):
    change = "import os; open(os.path.join(os.path.dirname(os.__file__), 'left-over'), 'w')"
    with_module(demo, "core")
    demo.write("change.py", change)
    with_rows(demo, X64 % ("wheel, python: 3.14", "wheel: 'python {project}/change.py'"))
    assert "PermissionError" in demo.crossdock("release", expect=1)
    with_module(demo, "core", more_cmake='file(TOUCH "${Python_INCLUDE_DIRS}/left-over")')
    assert "problem touching file" in demo.crossdock("build", expect=1)
