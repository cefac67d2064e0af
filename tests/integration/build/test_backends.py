"""A tiny project for each back end, cross-built and run."""

import json
import zipfile

import pytest
from tests.support.modules import MODULE, PROJECT, empty_project, with_rows
from tests.support.projects import shell, slow

ROW = "{id: row, platform: linux-%s, artifacts: wheel, %s}"
RISCV = ROW % ("riscv64", "smoke: {cpus: rv64gc}, %s")
SETUP = """\
from setuptools import Extension, setup
%s
setup(name="demo", version="1.0", packages=["demo"], ext_modules=[core], **more)
"""
PLAIN = 'core, more = Extension("demo.core", ["module.c"]), {}'
WITH_NUMPY = """\
import numpy
from Cython.Build import cythonize
[core] = cythonize(Extension("demo.core", ["demo/core.pyx"], include_dirs=[numpy.get_include()]))
more = {}
"""
LOOKS_AROUND = """\
import json, os, platform, struct, subprocess, sys, sysconfig
subprocess.run([os.environ["CC"], "probe.c", "-o", "probe"], check=True)
seen = {
    "machine": [platform.machine(), os.uname().machine, subprocess.getoutput("uname -m")],
    "bits": [8 * struct.calcsize("P"), sys.maxsize.bit_length() + 1],
    "order": sys.byteorder,
    "probe": [subprocess.run("./probe").returncode, os.system("./probe") >> 8],
    "sysconfig": sysconfig.get_config_var("SIZEOF_LONG"),
}
json.dump(seen, open("demo/seen.json", "w"))
core = Extension("demo.core", ["module.c"], extra_compile_args=["-march=native"])
more = {"libraries": [("part", {"sources": ["part.c"]})], "package_data": {"demo": ["*.json"]}}
"""
MESON = """\
project('demo', 'c', version: '1.0')
probe = meson.get_compiler('c').run('int main(void) { return 8 * sizeof(long); }')
assert(probe.returncode() == 64)
if get_option('wheel')
  dependency('numpy')
  python = import('python').find_installation(pure: false)
  python.extension_module('core', 'module.c', install: true, subdir: 'demo')
  python.install_sources('demo/__init__.py', subdir: 'demo')
else
  part = shared_library('part', 'part.c', install: true)
  import('pkgconfig').generate(part)
  executable('tool', 'main.c', link_with: part, install: true)
endif
"""
HATCH_HOOK = """\
import os, subprocess, sysconfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

class Hook(BuildHookInterface):
    def initialize(self, version, data):
        module = "demo/core" + sysconfig.get_config_var("EXT_SUFFIX")
        flags = ["-shared", "-fPIC", "-I" + sysconfig.get_path("include")]
        subprocess.run([%s, *flags, "module.c", "-o", module], check=True)
        data.update(pure_python=False, infer_tag=True, artifacts=[module])
"""


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("demo/__init__.py", "")
    project.write("module.c", MODULE % {"name": "core", "code": ""})
    project.write("part.c", "int part(void) { return 0; }")
    project.write("setup.py", SETUP % PLAIN)
    return project


def wheel_of(project):
    [path] = project.root.glob("dist/b1/*.whl")
    return zipfile.ZipFile(path)


@pytest.mark.parametrize(
    ("arch", "machine", "bits", "order"),
    [
        ("riscv64", "riscv64", 64, "little"),
        slow("x86", "i686", 32, "little"),
        slow("s390x", "s390x", 64, "big"),
    ],
)
def test_setup_py_sees_the_target(demo, arch, machine, bits, order):
    demo.write("setup.py", SETUP % LOOKS_AROUND)
    demo.write("probe.c", "int main(void) { return 8 * sizeof(long); }")
    demo.write("module.c", MODULE % {"name": "core", "code": "int part(void); part();"})
    with_rows(demo, ROW % (arch, "python: 3.15"))
    demo.crossdock("release")
    assert json.loads(wheel_of(demo).read("demo/seen.json")) == {
        "machine": [machine] * 3,
        "bits": [bits] * 2,
        "order": order,
        "probe": [bits] * 2,
        "sysconfig": bits // 8,
    }


@pytest.mark.slow
def test_setuptools_gives_one_stable_abi_wheel_and_an_sdist_with_the_same_bytes_again(demo):
    stable = PLAIN.replace('"]), {}', '"], py_limited_api=True), {"options": {"bdist_wheel": tag}}')
    demo.write("setup.py", SETUP % f'tag = {{"py_limited_api": "cp" + "311"}}\n{stable}')
    row = ROW % ("x64", "python: [3.13, 3.15], smoke: {cpus: x86-64}")
    with_rows(demo, row, "{id: sdist, platform: any, artifacts: sdist}")
    demo.crossdock("release")
    assert wheel_of(demo).filename.endswith("demo-1.0-cp311-abi3-manylinux_2_17_x86_64.whl")
    checks = demo.manifest()["targets"]["row"]["checks"]
    assert [check["python"] for check in checks] == ["3.13", "3.15"]
    assert "same bytes" in demo.crossdock("verify", "dist/b1", "--rebuild")


@pytest.mark.parametrize(
    ("setup", "code", "cause"),
    [
        (
            "Extension('demo.core', ['module.c'], optional=True)",
            "nonsense;",
            "identifier 'nonsense'",
        ),
        (
            "Extension('demo.core', ['module.c'], include_dirs=['/usr/include'])",
            "\n#include <crypt.h>\n#include <python3.11/Python.h>\n",
            "file not found",
        ),
        (
            "Extension('demo.core', ['module.c'], extra_objects=['/usr/lib/libother.a'])",
            "",
            "/usr/lib/libother.a is this machine's",
        ),
    ],
    ids=["falls back", "host header", "host library"],
)
def test_what_would_spoil_a_wheel_stops_it_with_the_compilers_words(demo, setup, code, cause):
    demo.write("setup.py", SETUP % f"core, more = {setup}, {{}}")
    demo.write("module.c", MODULE % {"name": "core", "code": code})
    with_rows(demo, RISCV % "")
    assert cause in demo.crossdock("build", expect=1)


@pytest.mark.parametrize("modules", ["[core]", "[]"])
def test_an_sdist_with_no_wheel_row_is_built_for_this_machine(demo, modules):
    demo.replace("setup.py", "[core]", modules)
    with_rows(demo, "{id: sdist, platform: any, artifacts: sdist}")
    demo.crossdock("release")
    [check] = demo.manifest()["targets"]["sdist"]["checks"]
    assert (check["imported"], bool(check["loaded"])) == (["demo"], modules == "[core]")


def test_cython_with_numpy_ignores_leftovers_and_ships_no_build_path(demo):
    marked = ("numpy; platform_machine == 'riscv64'", "absent; platform_machine != 'riscv64'")
    requires = '", "'.join(["setuptools", "cython", *marked])
    demo.write("pyproject.toml", PROJECT % (requires, "setuptools.build_meta"))
    demo.write(
        "demo/core.pyx",
        'cdef extern from "numpy/npy_common.h":\n    int NPY_SIZEOF_LONG\nsize = NPY_SIZEOF_LONG',
    )
    demo.write("setup.py", SETUP % WITH_NUMPY)
    demo.write("build/lib.linux-riscv64-cpython-313/demo/deleted.py", "")
    demo.write("vendor/LICENSE", "Another text.")
    with_rows(demo, RISCV % "license: [LICENSE, vendor/LICENSE]")
    demo.crossdock("release")
    names = wheel_of(demo).namelist()
    assert "demo/deleted.py" not in names
    assert b'"/build/lib/python3.13/site-packages/numpy' in wheel_of(demo).read("demo/core.c")
    assert sum(name.endswith("/LICENSE") for name in names) == 2


@pytest.mark.parametrize("help", ["build-requires: six", "before-build: touch six.py"])
def test_an_sdist_gets_no_help_that_a_user_would_lack(demo, help):
    demo.write("setup.py", SETUP % f"import sys\nsys.path.append('.')\nimport six\n{PLAIN}")
    with_rows(demo, ROW.replace("wheel", "sdist") % ("x64", help))
    assert "a wheel built from it fails" in demo.crossdock("release", expect=1)


@pytest.mark.slow
def test_extras_may_name_each_other_and_excuse_no_command(demo):
    extras = 'dev = ["demo[all]"]\nall = ["six"]\ntest = ["idna"]\n'
    tables = f'[project.optional-dependencies]\n{extras}[project.scripts]\nd = "demo.cli:main"\n'
    demo.write("pyproject.toml", PROJECT % ("setuptools", "setuptools.build_meta") + tables)
    demo.write("demo/cli.py", "def main(): import six")
    with_rows(demo, ROW % ("x64", "smoke: {cpus: x86-64, extras: dev, wheel: d}"))
    demo.crossdock("release")
    demo.replace("matrix.yaml", "extras: dev", "extras: deb")
    assert "has no extra 'deb'" in demo.crossdock("release", expect=1)
    demo.replace("matrix.yaml", ", extras: deb, wheel: d", "")
    demo.write("demo/cli.py", "import idna")
    assert "No module named 'idna'" in demo.crossdock("release", expect=1)


def test_an_isolated_python_that_setup_py_starts_can_load_what_was_built(demo):
    code = "import sys, glob; sys.path += glob.glob('build/lib*'); import demo.core"
    after = f"""
import atexit, os, subprocess, sys
if "bdist_wheel" in sys.argv:
    atexit.register(lambda: os._exit(subprocess.call([sys.executable, "-I", "-c", {code!r}])))
"""
    demo.write("setup.py", SETUP % (PLAIN + after))
    with_rows(demo, RISCV % "")
    demo.crossdock("build")


def test_a_rows_commands_run_before_the_build_and_on_the_wheel(demo):
    (demo.root / "module.c").rename(demo.root / "module.c.in")
    mend = "import shutil, sys, zipfile\nnew = shutil.copy(*sys.argv[1:])\n"
    demo.write(
        "mend.py", mend + "zipfile.ZipFile(new, 'a').writestr('demo/more.py', 'import gone')"
    )
    repairs = "['python mend.py {wheel} {output}', \"sh -c 'ls {output}/*.whl'\"]"
    hooks = f"before-build: cp module.c.in module.c, repair-wheel: {repairs}"
    with_rows(demo, RISCV % hooks)
    demo.crossdock("release")
    assert "demo/more.py" in wheel_of(demo).read("demo-1.0.dist-info/RECORD").decode()
    demo.replace("mend.py", "more.py', 'import gone", "core/__init__.py', 'import gone")
    assert "No module named 'gone'" in demo.crossdock("release", expect=1)


def test_meson_gives_a_wheel_an_sdist_and_an_archive(demo, tmp_path):
    (demo.root / "setup.py").unlink()
    demo.write("pyproject.toml", PROJECT % ('meson-python", "numpy', "mesonpy"))
    demo.write("meson.build", MESON)
    demo.write("meson.options", "option('wheel', type: 'boolean', value: true)")
    demo.write("main.c", "int part(void);\nint main(void) { return part(); }")
    settings = (
        "artifacts: archive, defines: {wheel: false}, smoke: {archive: bin/tool, cpus: rv64gc}"
    )
    archive = f"{{id: tools, platform: linux-riscv64, {settings}}}"
    with_rows(demo, RISCV % "", archive, "{id: sdist, platform: any, artifacts: sdist}")
    demo.crossdock("release")
    assert "demo/core.cpython-313-riscv64-linux-gnu.so" in wheel_of(demo).namelist()
    [check] = demo.manifest()["targets"]["tools"]["checks"]
    assert check["loaded"] == ["bin/tool", "lib/libpart.so"]
    shipped = demo.root / "dist/b1/demo-b1-bin-tools.tar.gz"
    assert "prefix=${pcfiledir}/../.." in shell("tar", "xOf", shipped, "--wildcards", "*.pc")
    demo.write("meson.build", MESON + "install_data('main.c', install_dir: '/etc')")
    assert "/etc/main.c is installed outside" in demo.crossdock("build", "--only=tools", expect=1)


@pytest.mark.parametrize(
    ("compiler", "cause"),
    [('"gcc"', None), ('os.environ["CC_FOR_BUILD"]', "the wrong architecture")],
)
def test_any_other_back_end_gets_the_compiler_and_the_audit(demo, compiler, cause):
    (demo.root / "setup.py").unlink()
    hook = "[tool.hatch.build.targets.wheel.hooks.custom]\n"
    demo.write("pyproject.toml", PROJECT % ("hatchling", "hatchling.build") + hook)
    demo.write("hatch_build.py", HATCH_HOOK % compiler)
    with_rows(demo, RISCV % "")
    assert (cause or "ran on rv64gc") in demo.crossdock("release", expect=bool(cause))
