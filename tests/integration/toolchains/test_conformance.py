"""Small programs must give the same answers from our toolchain as from the machine's GCC."""

import lief
import pytest
from tests.support.conformance import Bench, gcc_answers
from tests.support.projects import slow

from crossdock.fetch import llvm
from crossdock.formats.binary import binaries_in, read
from crossdock.hardware.architectures import ARCHES

USUAL = [f"linux-{name}" for name in ("x64", "arm64", "riscv64")]
RARE = [target for name in ARCHES if (target := f"linux-{name}") not in USUAL]
MUSL = [f"musl-{name}" for name in ARCHES]
OF_GLIBC = {
    *("cleanup_on_thread_exit", "backtrace", "environ", "ifunc", "time_t_is_long"),
    "destructor_on_thread_exit",
}
OF_LOADING = {
    *("library_constructor_first", "default_visibility", "hidden_visibility"),
    *("unlisted_export", "unloading"),
}
LEFT_OUT = {"Linux": set(), "Android": OF_GLIBC, "Windows": {*OF_GLIBC, "section_bounds"}}
# clang does not mark the names of such types, which is how libstdc++ tells them apart.
WITH_LIBSTDCXX = {f"{other}.private_types_equal": "1" for other in ("library", "plugin")}


def expected(probes, bench, without=()):
    left_out = {*LEFT_OUT[bench.system.os_name], *without}
    left_out |= OF_GLIBC if bench.system.name in MUSL else set()
    return {name: answer for name, answer in gcc_answers(probes).items() if name not in left_out}


@pytest.mark.parametrize(
    "target", [*USUAL, *map(slow, RARE), "windows-x64", "android-arm64", "android-arm64@29"]
)
def test_c(tmp_path, target):
    bench = Bench.of(target, tmp_path)
    assert bench.answers(*bench.c_probes()) == expected(Bench.c_probes, bench)


@pytest.mark.parametrize(
    ("target", "flag"),
    [
        *((target, "-flto") for target in ("linux-x64", "linux-riscv64", "android-arm64")),
        *(("windows-x64", "-flto=thin"), ("linux-arm64", "-flto=4")),
        *((target, "-no-pie") for target in ("linux-x64", "linux-ppc64le")),
    ],
)
def test_c_linked_in_another_way(tmp_path, target, flag):
    bench = Bench.of(target, tmp_path)
    assert bench.answers(*bench.c_probes(flag)) == expected(Bench.c_probes, bench)


@pytest.mark.parametrize(
    ("target", "flag"),
    [
        *((target, "-static") for target in USUAL),
        *(slow(target, "-static") for target in RARE),
        ("linux-x64", "-static-pie"),
    ],
)
def test_a_static_program(tmp_path, target, flag):
    bench = Bench.of(target, tmp_path)
    flags = ("-fexceptions", "-lm", "-Wl,-rpath,$ORIGIN", flag)  # a CMake build has that rpath
    program = bench.program("c/main.c", "c/other.c", "c/library.c", *flags)
    assert bench.answers(program) == expected(Bench.c_probes, bench, without=OF_LOADING)
    assert (read(program).interpreter, read(program).needed) == ("", ())
    assert "Lesser General Public" in (bench.tree / "licenses/glibc/LGPL-2.1").read_text()


@pytest.mark.parametrize("target", [name if name == "musl-x64" else slow(name) for name in MUSL])
def test_c_on_musl(tmp_path, target):
    bench = Bench.of(target, tmp_path)
    # musl's dlclose unloads nothing.
    assert bench.answers(*bench.c_probes()) == expected(Bench.c_probes, bench) | {"unloading": "0"}
    program = bench.program("c/main.c", "c/other.c", "c/library.c", "-static")
    assert bench.answers(program) == expected(Bench.c_probes, bench, without=OF_LOADING)
    for flag in ("-pie", "-static-pie"):
        program = bench.program("c/unwinding.c", "-fexceptions", flag)
        assert bench.answers(program) == {"cleanup": "1"}


@pytest.mark.parametrize(
    "target",
    [*USUAL, slow("linux-armv7"), slow("musl-x64"), slow("musl-armv7"), "windows-x64"],
)
def test_cxx_on_the_runtime_that_we_ship(tmp_path, target):
    bench = Bench.of(target, tmp_path)
    assert bench.answers(*bench.cxx_probes()) == expected(Bench.cxx_probes, bench)
    assert len(list(bench.tree.glob("*/libc++*.*"))) == 1
    assert "LLVM" in (bench.tree / "licenses/libc++/copyright").read_text()


@pytest.mark.parametrize(
    ("target", "flag"),
    [
        ("linux-arm64", "-static-libstdc++"),
        slow("linux-x64", "-static"),
        *(slow(name, "-pie") for name in USUAL),
    ],
)
def test_debian_s_libcxx_needs_no_new_glibc(tmp_path, target, flag):
    bench = Bench.of(target, tmp_path)
    program = bench.program("cxx/old_glibc.cpp", "-std=c++17", flag)
    wanted = {"signed": "20", "unsigned": "15", "wide": "10", "pointer": "42", "copied": "1234"}
    assert bench.answers(program, tmp_path) == wanted
    assert bench.toolchain.versions["libc++"].startswith(f"1:{llvm.RELEASE}.")


@pytest.mark.parametrize(
    "target",
    [
        *(f"{name}@2.36" for name in USUAL),
        *(slow(f"{name}@2.36") for name in RARE),
        "linux-x64@2.41",
    ],
)
def test_cxx_on_the_system_s_libstdcxx(tmp_path, target):
    bench = Bench.of(target, tmp_path)
    program, plugin = bench.cxx_probes()
    assert bench.answers(program, plugin) == expected(Bench.cxx_probes, bench) | WITH_LIBSTDCXX
    assert "libstdc++.so.6" in read(program).needed
    assert [path.name for path in bench.tree.iterdir()] == ["bin"]


def test_one_of_debian_s_cxx_libraries(tmp_path):
    bench = Bench.of("linux-x64@2.36", tmp_path, packages=("libsnappy-dev",))
    program = bench.program("cxx/snappy.cpp", "-lsnappy")
    assert bench.answers(program) == {"round_trip": "1"}


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        *((target, "-static") for target in ("linux-x64", "windows-x64")),
        slow("musl-x64", "-static"),
        *(
            (target, "-static-libstdc++ -static-libgcc")
            for target in ("linux-x64", "linux-x86@2.36")
        ),
    ],
)
def test_cxx_linked_statically(tmp_path, target, flags):
    bench = Bench.of(target, tmp_path)
    program = bench.program("cxx/main.cpp", "cxx/library.cpp", "-O0", *flags.split())
    wanted = expected(Bench.cxx_probes, bench) | (WITH_LIBSTDCXX if "@" in target else {})
    assert bench.answers(program) == {k: v for k, v in wanted.items() if "plugin" not in k}
    assert not [name for name in read(program).needed if "c++" in name or "gcc" in name]


@pytest.mark.parametrize(
    ("target", "feature", "clone", "without", "with_it"),
    [
        ("linux-x64", "avx2", "avx2", "x86-64", "haswell"),
        ("linux-arm64", "dotprod", "dotprod", "cortex-a53", "cortex-a76"),
        ("linux-riscv64", "v", "arch=+v", "rv64gc", "rvv-256"),
        slow("musl-x64", "avx2", "avx2", "x86-64", "haswell"),
        ("windows-x64", "avx2", "avx2", "wine-x86-64", "wine-haswell"),
        ("android-arm64", "dotprod", "dotprod", "android-cortex-a53", "android-cortex-a76"),
        ("android-arm64@30", "dotprod", "dotprod", "android-cortex-a53", "android-cortex-a76"),
    ],
)
def test_dispatch_follows_the_cpu(tmp_path, target, feature, clone, without, with_it):
    bench = Bench.of(target, tmp_path)
    program = bench.program("c/dispatch.c", f'-DFEATURE="{feature}"', f'-DCLONE="{clone}"')
    plain, wide = (bench.answers(program, cpu=cpu) for cpu in (without, with_it))
    assert (plain["supports"], wide["supports"]) == ("0", "1")
    assert plain["clone"] != wide["clone"]


def exports(path):
    return {
        str(function.name).removeprefix("_") for function in lief.parse(path).exported_functions
    }


@pytest.mark.parametrize("flags", [(), ("-flto",)])
@pytest.mark.parametrize("target", ["macos-arm64", "macos-x64", slow("windows-arm64")])
def test_c_that_cannot_run_here(tmp_path, target, flags):
    bench = Bench.of(target, tmp_path)
    program, library, plugin = bench.c_probes(*flags)
    bench.finish()
    assert exports(library) - {"is_started"} == {"count"}
    assert exports(plugin) == {"listed"}
    assert any(name.endswith(library.name) for name in read(program).needed)


@pytest.mark.parametrize(
    ("target", "feature", "detection"),
    [
        ("macos-arm64", "i8mm", b"hw.optional.arm.FEAT_I8MM"),
        ("macos-x64", "avx2", b"\x0f\xa2"),  # cpuid
        slow("windows-arm64", "dotprod", b"IsProcessorFeaturePresent"),
    ],
)
def test_dispatch_that_cannot_run_here(tmp_path, target, feature, detection):
    bench = Bench.of(target, tmp_path)
    program = bench.program("c/dispatch.c", f'-DFEATURE="{feature}"', f'-DCLONE="{feature}"')
    bench.finish()
    assert detection in program.read_bytes()
    assert detection not in bench.program("-xc", "/dev/null", "-shared").read_bytes()


@pytest.mark.parametrize(
    ("target", "runtime"),
    [
        *((target, "/usr/lib/libc++.1.dylib") for target in ("macos-arm64", "macos-x64")),
        slow("windows-arm64", "libc++-22.dll"),
    ],
)
def test_cxx_that_cannot_run_here_has_one_runtime(tmp_path, target, runtime):
    bench = Bench.of(target, tmp_path)
    bench.cxx_probes()
    own = binaries_in(bench.tree)
    bench.finish()
    assert [runtime in binary.needed for binary in own] == [True] * 3
    assert not [binary for binary in own if b"terminating due to" in binary.path.read_bytes()]
