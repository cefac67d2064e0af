"""The audit of Android binaries and DSP libraries, and `crossdock inspect`."""

import json
import signal

import pytest
from tests.support.compilers import compile_c
from tests.support.phones import PROBE, command_on, compile_android, compile_dsp
from tests.support.projects import CROSSDOCK, shell

from crossdock.build.rows import RowPlan
from crossdock.formats.binary import read
from crossdock.hardware.hexagon import ARCHES
from crossdock.matrix.model import Row
from crossdock.systems.android import audit as android
from crossdock.toolchains.hexagon import machine_code

EXPORTED = '__attribute__((visibility("default")))'
CALLS_OTHER = f"int other(void); {EXPORTED} int f(void) {{ return other(); }}"


def findings(path, **settings):
    plan = RowPlan(Row.model_validate({"id": "a", "platform": "android-arm64", **settings}), "")
    return "\n".join(android.findings(read(path), path.parent, plan.system))


@pytest.fixture
def source(tmp_path):
    def write(text):
        (tmp_path / "source.c").write_text(text)
        return tmp_path / "source.c"

    return write


@pytest.mark.parametrize(
    ("option", "finding"),
    [
        ("-Wl,-z,max-page-size=4096", "is aligned to 4096 bytes"),
        ("-no-pie", "is not position-independent"),
        ("-Wl,-rpath,/data/local/tmp", "has the rpath '/data/local/tmp'"),
    ],
)
def test_a_program_s_layout(tmp_path, option, finding):
    assert not findings(compile_android(tmp_path / "good", PROBE / "libc.c"))
    assert finding in findings(compile_android(tmp_path / "bad", PROBE / "libc.c", option))


COUNTS = "_Thread_local int n = 1; int main(void) { return --n; }"


def test_elf_tls_needs_api_29(tmp_path, source):
    emulated = compile_android(tmp_path / "emulated", source(COUNTS))
    native = compile_android(tmp_path / "native", source(COUNTS), api="29")
    assert not findings(emulated)
    assert not findings(native, **{"min-os": "29"})
    assert "uses ELF TLS, which came with API 29" in findings(native, **{"min-os": "28"})


def test_an_under_aligned_tls_segment_fails_the_audit_and_the_simulator(tmp_path, source):
    # The start-up file of API 24 does not align it.
    program = compile_android(tmp_path / "program", source(COUNTS), "-fno-emulated-tls")
    assert "has a TLS segment aligned to 4 bytes" in findings(program, **{"min-os": "29"})
    output = shell(*command_on("android-cortex-a53", program), expect=-signal.SIGABRT)
    assert "TLS segment is underaligned: alignment is 4, needs to be at least 64" in output


def test_initial_exec_tls_in_a_library(tmp_path, source):
    def library(*options):
        path = compile_android(tmp_path / "lib.so", source(COUNTS), "-shared", *options, api="29")
        return findings(path, **{"min-os": "29"})

    assert not library("-fPIC")
    assert "uses initial-exec TLS" in library("-fPIC", "-ftls-model=initial-exec")


def test_a_linux_program(tmp_path):
    program = compile_c("linux-arm64", tmp_path / "linux", PROBE / "libc.c", "-lm", "-pthread")
    assert "another C library than Android's" in findings(program)


def test_imports_and_needed_libraries(tmp_path, source):
    def library(name, text, *options):
        return compile_android(
            tmp_path / name, source(text), "-shared", f"-Wl,-soname,{name}", *options
        )

    assert "imports other, which neither" in findings(library("libf.so", CALLS_OTHER))
    other = library("libother.so", "int other(void) { return 1; }")
    assert "needs libother.so" in findings(library("libf.so", CALLS_OTHER, other))
    assert not findings(library("libf.so", CALLS_OTHER, other, "-Wl,-rpath,$ORIGIN"))
    log = library("liblog.so", "int other(void) { return 1; }")
    user = library("libf.so", CALLS_OTHER, log)
    log.unlink()
    assert not findings(user)

    (tmp_path / "versions").write_text("LIBC_P { global: other; };")
    newer = library(
        "libm.so", "int other(void) { return 1; }", f"-Wl,--version-script={tmp_path}/versions"
    )
    user = library("libf.so", CALLS_OTHER, newer)
    assert "needs other@LIBC_P, newer than API 24" in findings(user)
    assert not findings(user, **{"min-os": "28"})


@pytest.mark.parametrize(
    ("text", "option", "finding"),
    [
        (CALLS_OTHER, "-O2", "imports other, which not every DSP has"),
        (f'#include "{PROBE}/slow.c"', "-Wl,--rosegment", "has 3 LOAD segments"),
        ("int x;", "-s", "is stripped"),
        (
            f"_Thread_local int x; {EXPORTED} int f(void) {{ return x++; }}",
            "-O2",
            "has a relocation of type",
        ),
        (f'#include "{PROBE}/slow.c"', "-DSPILL", "spills vectors in a loop of spills"),
    ],
)
def test_a_dsp_library(tmp_path, source, text, option, finding):
    assert finding in findings(compile_dsp(tmp_path / "lib.so", 73, source(text), option))


def test_a_weak_import_is_allowed(tmp_path, source):
    weak = source(f"__attribute__((weak)) {CALLS_OTHER}")
    assert not findings(compile_dsp(tmp_path / "lib.so", 73, weak))


@pytest.mark.parametrize("arch", ARCHES)
def test_inspect_tells_functions_apart(tmp_path, arch):
    library = compile_dsp(tmp_path / "lib.so", arch, PROBE / "slow.c", "-DSPILL", "-DPROMOTION")
    found = {function.name: function for function in machine_code.inspect(library).functions}
    assert [name for name in found if found[name].vector_spills_in_loops] == ["spills"]
    assert (found["clean"].vector_spills, found["clean"].scalar_spills) == (0, 0)
    assert found["spills_once"].vector_spills == 2
    assert found["spills"].scalar_spills > found["spills"].scalar_spills_in_loops == 0
    assert found["promotes"].promotions == ("__extendhfsf2",)
    assert found["divides"].divisions == ("__hexagon_divsi3",)


def test_a_spill_in_a_hardware_loop_through_a_derived_register(tmp_path):
    (tmp_path / "loop.s").write_text("""
        .globl f
    f:  r2 = add(r29, #-256)
        r3 = r0
        loop0(1f, #8)
    1:  vmem(r2 + #0) = v0
        v1 = vmem(r3 + #0)
        { memw(r29 + #0) = r1 }:endloop0
        r2 = memw(r0 + #0)
        vmem(r2 + #0) = v0
        vmem(r30 + #-1) = v0
        jumpr r31
    """)
    [f] = machine_code.inspect(compile_dsp(tmp_path / "lib.so", 73, tmp_path / "loop.s")).functions
    assert (f.vector_spills, f.vector_spills_in_loops, f.scalar_spills_in_loops) == (2, 1, 1)


def test_the_command(tmp_path):
    inspect = (*CROSSDOCK, "inspect")
    sound = compile_dsp(tmp_path / "sound.so", 81, PROBE / "slow.c")
    assert "spills_once" in shell(*inspect, sound, "--strict")
    slow = compile_dsp(tmp_path / "slow.so", 81, PROBE / "slow.c", "-DSPILL", "-DPROMOTION")
    assert len(json.loads(shell(*inspect, slow, "--json"))["strict_findings"]) == 2
    output = shell(*inspect, slow, "--strict", expect=1)
    assert "error: slow.so spills vectors in a loop of spills" in output
    assert "error: slow.so promotes floats in promotes, by calling __extendhfsf2" in output
    assert "is not a binary" in shell(*inspect, PROBE / "slow.c", expect=2)
    slow.write_bytes(slow.read_bytes()[:2000])
    assert "Traceback" not in shell(*inspect, slow, expect=2)
