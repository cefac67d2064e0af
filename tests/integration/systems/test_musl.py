"""musllinux. Whatever compiles a Python or libc++ is slow."""

import re
import tarfile
import zipfile

import pytest
from tests.support.conformance import Bench
from tests.support.modules import CMAKE, MODULE, empty_project, with_module, with_rows
from tests.support.projects import shell, slow

from crossdock.fetch import debian
from crossdock.formats.binary import read
from crossdock.hardware.architectures import ARCHES
from crossdock.python import from_source, source_code, sources
from crossdock.python.headers import headers
from crossdock.python.spec import PYTHONS
from crossdock.support.errors import ToolError
from crossdock.systems import PLATFORMS

SETUP = """\
import platform
from setuptools import Extension, setup
assert platform.libc_ver()[0] == "musl"
setup(name="demo", version="1.0", packages=["demo"],
      ext_modules=[Extension("demo.core", ["%s"], libraries=%r)])
"""
SIZES = "".join(
    f'_Static_assert(sizeof({kind}) == SIZEOF_{name}, "{kind}");\n'
    for kind, name in {"time_t": "TIME_T", "long double": "LONG_DOUBLE", "off_t": "OFF_T"}.items()
)
ROW = "{id: row, platform: musl-%s, artifacts: wheel, python: %s}"
CALLS = "int {0}(void);\nint f(void) {{ return {0}(); }}"
IFUNC = '__asm__(".globl f; .type f, @gnu_indirect_function; f: ret");'
RELATIVE = "static void *p = &p;\nvoid **f(void) { return &p; }"
TLS = "__thread int own;\nint PyInit_libf(void) { return own; }"
TESTS = """\
import asyncio, bz2, ctypes, lzma, sqlite3, ssl, subprocess, sys, zlib
import markupsafe._speedups

def test_the_python(tmp_path):
    assert "musl" in markupsafe._speedups.__file__
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda n: n + 1)(1) == 2
    assert {m.decompress(m.compress(b"a")) for m in (zlib, bz2, lzma)} == {b"a"}
    assert ssl.create_default_context().check_hostname and len(ssl.RAND_bytes(4)) == 4
    database = sqlite3.connect(tmp_path / "db")
    database.executescript("create table t(a); insert into t values (1.5)")
    assert database.execute("select a from t").fetchall() == [(1.5,)]
    assert asyncio.run(asyncio.to_thread(abs, -1)) == 1
    assert subprocess.run([sys.executable, "-c", "import demo.core"]).returncode == 0
"""


@pytest.fixture
def demo(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("demo/__init__.py", "")
    project.write("module.c", MODULE % {"name": "core", "code": SIZES})
    project.write("setup.py", SETUP % ("module.c", []))
    return project


def unpacked(project, folder):
    [path] = project.root.glob("dist/*/*.whl")
    zipfile.ZipFile(path).extractall(folder)
    return path


@pytest.mark.parametrize("arch", [name if name == "x64" else slow(name) for name in ARCHES])
def test_a_wheel_for_a_python_with_no_source_is_audited_and_says_why_it_did_not_run(
    demo, tmp_path, arch
):
    with_rows(demo, ROW % (arch, "3.12"))
    demo.crossdock("release")
    [file] = demo.manifest()["targets"]["row"]["files"]
    assert (file["verified"], "musl" in file["runtimes"]) == ("not-run", True)
    assert "Debian has no source" in file["why_not_run"]
    path, tag = unpacked(demo, tmp_path), f"musllinux_1_2_{ARCHES[arch].machine}"
    assert path.name == f"demo-1.0-cp312-cp312-{tag}.whl"
    [module] = tmp_path.glob("demo/core.cpython-312-*-linux-musl*.so")
    assert re.fullmatch(r"libc\.musl-\w+\.so\.1", *read(module).needed)
    assert tag in shell("python", "-m", "auditwheel", "show", path)


def test_python_3_10_names_its_modules_as_on_glibc():
    suffixes = [PLATFORMS["musl-armv7"].module_suffixes(abi)[0] for abi in ("cp310", "cp311")]
    assert suffixes == [
        ".cpython-310-arm-linux-gnueabihf.so",
        ".cpython-311-arm-linux-musleabihf.so",
    ]


@pytest.mark.parametrize(
    ("built_for", "code", "flag", "finding"),
    [
        ("musl-x64", CALLS.format("statx"), "-O2", "needs statx, which came with musl 1.2.5"),
        ("musl-x64", CALLS.format("mallinfo"), "-O2", "imports mallinfo, which neither musl"),
        ("musl-x64", CALLS.format("gettid"), "-O2", None),
        ("musl-x64", IFUNC, "-w", "has an ifunc"),
        ("musl-x64", TLS, "-ftls-model=initial-exec", "has initial-exec TLS"),
        ("musl-x64", TLS, "-O2", None),
        ("musl-x64", RELATIVE, "-Wl,--pack-dyn-relocs=relr", "has packed relocations"),
        ("linux-x64", CALLS.format("getpid"), "-O2", "is linked against glibc (libc.so.6)"),
    ],
)
def test_the_audit_of_a_library(tmp_path, built_for, code, flag, finding):
    (tmp_path / "f.c").write_text(code)
    bench = Bench.of(built_for, tmp_path)
    library, _ = bench.library("f", tmp_path / "f.c", flag)
    found = list(PLATFORMS["musl-x64"].findings(read(library), bench.tree))
    assert [finding in text for text in found] == [True] * bool(finding)


def test_a_probe_does_not_find_what_an_older_musl_lacks(tmp_path):
    (tmp_path / "f.c").write_text("int statx(void);\nint main(void) { return statx(); }")
    bench = Bench.of("musl-x64", tmp_path)
    assert "undefined symbol: statx" in bench.compile(tmp_path / "f.c", "-o/dev/null", expect=1)


def test_a_static_archive_runs_and_has_its_symbols_and_licence(tmp_path):
    project = empty_project(tmp_path / "demo")
    project.write("main.c", '#include <stdio.h>\nint main(void) { puts("sound"); }')
    project.write("CMakeLists.txt", f"{CMAKE}add_executable(tool main.c)\ninstall(TARGETS tool)")
    settings = "env: {LDFLAGS: -static}, debug-symbols: true"
    smoke = "smoke: {archive: bin/tool, expect: sound, cpus: x86-64}"
    with_rows(project, f"{{id: row, platform: musl-x64, artifacts: archive, {settings}, {smoke}}}")
    project.crossdock("release")
    row = project.manifest()["targets"]["row"]
    assert row["verified"] == "emulated"
    for file in row["files"]:
        with tarfile.open(project.root / "dist/b1" / file["name"]) as archive:
            archive.extractall(tmp_path / "out", filter="data")
    program = read(next(tmp_path.glob("out/*/bin/tool")))
    assert (program.interpreter, program.needed) == ("", ())
    assert any(tmp_path.glob(f"out/**/{program.build_id[2:]}.debug"))
    assert any(tmp_path.glob("out/*/licenses/musl/copyright"))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("packages: libpq-dev", "builds libpq-dev for glibc"), ("glibc: 2.28", "has no effect")],
)
def test_plan_refuses_what_is_for_glibc(demo, setting, cause):
    with_rows(demo, ROW % ("x64", f"3.13, {setting}"))
    assert cause in demo.crossdock("plan", expect=2)


@pytest.mark.parametrize(
    "answer", ["a.tar.xz answered 404 Not Found", "a.tar.xz answered 503 Service Unavailable"]
)
def test_only_a_mirror_that_lacks_the_source_excuses_a_wheel(tmp_path, monkeypatch, answer):
    def refuse(*arguments):
        raise ToolError(answer)

    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path))
    monkeypatch.setattr(debian, "source", refuse)
    system, python = PLATFORMS["musl-x64"], PYTHONS["3.15"]
    if "404" in answer:
        source_code.look_for(python)
        assert "mirror does not have its source" in sources.absence(system, python)
    else:
        with pytest.raises(ToolError, match=answer):
            source_code.look_for(python)
        assert sources.absence(system, python) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arch", "python", "cpu"), [("x64", "3.13", "x86-64"), ("armv7", "3.11", "cortex-a9")]
)
def test_pytest_runs_with_a_dependency_that_is_for_musl(demo, arch, python, cpu):
    demo.write("test_it.py", TESTS)
    tests = "requires: [pytest, markupsafe], wheel: 'pytest {project}/test_it.py'"
    with_rows(demo, ROW % (arch, f"{python}, smoke: {{{tests}, cpus: {cpu}}}"))
    demo.crossdock("release")
    [check] = demo.manifest()["targets"]["row"]["checks"]
    assert (check["how"], len(check["loaded"]), check["not_loaded"]) == ("emulated", 1, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "package", "cause"),
    [
        ("__builtin_trap();", "", "module.c:3"),
        ("", "import undeclared", "No module named 'undeclared'"),
        ("void nowhere(void); nowhere();", "", "imports nowhere, which neither musl"),
        ("void PyGone_X(void); PyGone_X();", "", "uses PyGone_X"),
    ],
)
def test_a_planted_fault_is_stopped(demo, code, package, cause):
    demo.write("module.c", MODULE % {"name": "core", "code": code})
    demo.write("demo/__init__.py", package)
    with_rows(demo, ROW % ("x64", "3.13, smoke: {cpus: x86-64}"))
    assert cause in demo.crossdock("release", expect=1)


@pytest.mark.slow
def test_libraries_are_compiled_from_debians_source(demo, tmp_path):
    code = (
        "if (*yaml_get_version_string() != '0' || !*zlibVersion() || !ffi_type_sint.size) abort();"
    )
    includes = "".join(f"#include <{name}.h>\n" for name in ("yaml", "zlib", "ffi"))
    demo.write("module.c", includes + MODULE % {"name": "core", "code": code})
    demo.write("setup.py", SETUP % ("module.c", ["yaml", "z", "ffi"]))
    settings = "packages: [libyaml-dev, libffi-dev], smoke: {cpus: x86-64}"
    with_rows(demo, ROW % ("x64", f"3.13, {settings}"))
    demo.crossdock("release")
    assert demo.manifest()["targets"]["row"]["verified"] == "emulated"
    unpacked(demo, tmp_path)
    notices = tmp_path.glob("*.dist-info/licenses/bundled/*/copyright")
    assert {path.parent.name for path in notices} == {"libyaml-dev", "libffi-dev"}


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["setuptools", "scikit-build-core", "meson"])
def test_cxx_that_throws(demo, tmp_path, backend):
    code = 'try { throw std::runtime_error("x"); } catch (const std::exception &) {}'
    module = "#include <stdexcept>\n" + MODULE % {"name": "core", "code": code}
    demo.write("module.cpp", module.replace(".m_name = ", ""))
    demo.write("setup.py", SETUP % ("module.cpp", []))
    if backend != "setuptools":
        (demo.root / "setup.py").unlink()
        with_module(demo, "core")
        demo.replace("CMakeLists.txt", "demo C", "demo CXX")
        demo.replace("CMakeLists.txt", "module.c", "module.cpp")
    if backend == "meson":
        demo.replace("pyproject.toml", "scikit-build-core", "meson-python")
        demo.replace("pyproject.toml", "scikit_build_core.build", "mesonpy")
        target = "extension_module('core', 'module.cpp', install: true, subdir: 'demo')"
        python = "import('python').find_installation(pure: false)"
        demo.write("meson.build", f"project('demo', 'cpp')\n{python}.{target}")
    with_rows(demo, ROW % ("x64", "3.13, smoke: {cpus: x86-64}"))
    demo.crossdock("release")
    assert demo.manifest()["targets"]["row"]["verified"] == "emulated"
    unpacked(demo, tmp_path)
    assert any(tmp_path.glob("demo.libs/libc++_shared-*")) == (backend != "scikit-build-core")


@pytest.mark.slow
@pytest.mark.parametrize(("platform", "version"), [("musl-x64", "3.13"), ("musl-armv7", "3.11")])
def test_derived_headers_claim_nothing_that_configure_denies(platform, version):
    def macros(folder):
        text = (folder / "pyconfig.h").read_text()
        return set(re.findall(r"^#define ((?:SIZEOF|ALIGNOF|DOUBLE_IS|HAVE)_\w+ \d+)", text, re.M))

    own = from_source.prefix(platform, version) / f"include/python{version}"
    claimed = macros(headers(PLATFORMS[platform], PYTHONS[version])) - macros(own)
    # Libraries that ours lacks, what only running a probe finds, and what 3.11.2 never looks for.
    optional = "CURSES|PANEL|TERM|RL_|READLINE|UUID|DB|GOTOS|TZSET|USABLE_WCHAR|LINUX_LIMITS"
    assert {macro for macro in claimed if not re.search(optional, macro)} == set()
