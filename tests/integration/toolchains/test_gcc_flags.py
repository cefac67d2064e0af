"""GCC's flags take effect, change nothing, or stop the build and are named."""

import pytest
from tests.support.conformance import Bench
from tests.support.projects import shell

from crossdock.formats.binary import read

MAIN = "int main(void) { return 0; }\n"


@pytest.fixture
def source(tmp_path):
    def write(text, name="main.c"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("target", "flag", "message"),
    [
        ("linux-x64", "-fnon-call-exceptions", "clang cannot throw from a signal handler"),
        ("linux-x86", "-ffloat-store", "-ffloat-store is GCC's"),
        ("macos-arm64", "-static", "no static programs; leave out -static"),
        ("android-arm64", "-static", "-static needs Android's libc.a"),
    ],
)
def test_a_flag_that_cannot_be_honoured_stops_the_build(tmp_path, source, target, flag, message):
    bench = Bench.of(target, tmp_path)
    output = bench.compile(source(MAIN), flag, "-o", tmp_path / "out", expect=1)
    assert message in output
    assert "Traceback" not in output


@pytest.mark.parametrize("target", ["gcc", "linux-x64"])
def test_flags_that_clang_spells_differently(tmp_path, source, target):
    bench = Bench.of(target, tmp_path)
    text = '#include <stdio.h>\nint main(void) { printf("size=%zu %s=1", sizeof 1.0, WORDS); }'
    flags = ("-fsingle-precision-constant", "-fstack-check", "-ffloat-store", "-fipa-pta")
    flags += ("-fno-tree-dominator-opts",)
    program = bench.program(source(text), *flags, "-Werror", '-DWORDS="it\'s=2 $x*"')
    assert bench.answers(program) == {"size": "4", "it's": "2", "$x*": "1"}


def test_flags_in_a_response_file(tmp_path, source):
    bench = Bench.of("linux-x64", tmp_path)
    text = f"#ifdef __SSE4_2__\n#error it is for the build machine\n#endif\n{MAIN}"
    flags = source('-march=native\n"-static"\n', "flags.rsp")
    assert read(bench.program(source(text), f"@{flags}")).interpreter == ""


def test_the_word_static_in_a_define_is_no_flag(tmp_path, source):
    program = Bench.of("linux-x64", tmp_path).program(source(MAIN), "-DFLAGS=a -static b")
    assert read(program).needed == ("libc.so.6",)


def test_a_symbol_newer_than_the_floor_is_not_offered(tmp_path, source):
    """zig's list for this architecture starts at glibc 2.19."""
    text = "int __issignaling(double); int main(void) { return __issignaling(0); }"
    bench = Bench.of("linux-ppc64le", tmp_path)
    output = bench.compile(source(text), "-fno-builtin", "-lm", "-o", tmp_path / "out", expect=1)
    assert "undefined symbol: __issignaling" in output


@pytest.mark.parametrize("target", ["linux-x64", "windows-x64", "macos-arm64"])
def test_the_folder_does_not_shape_the_bytes(tmp_path, target):
    def built(folder):
        bench = Bench.of(target, folder)
        (folder / "main.c").write_text("static int n; int f(void); int main(void) { return f(); }")
        (folder / "f.c").write_text("static volatile int n; int f(void) { return n++; }")
        sources = sorted(folder.glob("*.c"))
        return bench.program(*sources, "-flto=thin", *["-s"] * ("macos" not in target)).read_bytes()

    assert built(tmp_path / "a") == built(tmp_path / "a longer name")


@pytest.mark.parametrize("target", ["linux-x64", "linux-arm64"])
def test_a_profile_is_written_merged_and_used(tmp_path, source, target):
    bench, raw, merged = Bench.of(target, tmp_path), tmp_path / "raw", tmp_path / "merged"
    main = source("int main(void) { return 0; }")
    bench.answers(bench.program(main, f"-fprofile-instr-generate={raw}"))
    shell(bench.toolchain.programs[-1], "merge", "-o", merged, raw)
    bench.program(main, f"-fprofile-instr-use={merged}", "-Werror=profile-instr-unprofiled")
