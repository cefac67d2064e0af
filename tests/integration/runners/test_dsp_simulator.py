"""The snapdragon models: memory, DMA, threads and the loader."""

import shutil

import pytest
from tests.support.phones import (
    DELAYED_EXTENDED,
    PINNED,
    PROBE,
    StoppedError,
    compile_dsp,
    compile_probe_host,
    probing,
)

from crossdock.hardware.hexagon import ARCHES, SERVICES

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
LOW = 0xFFFFFFFF
TWO_D = 1 << 24
ENTRY = '__attribute__((visibility("default"))) int entry(void) { %s; return 0; }'


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    for arch in ARCHES:
        compile_dsp(folder / f"libprobe_v{arch}.so", arch, PROBE / "dsp.c")
    return compile_probe_host(folder)


@pytest.fixture
def with_library(host, tmp_path):
    def build(source, arch=73, *options, named_for=None):
        (tmp_path / "dsp.c").write_text(source)
        library = tmp_path / f"libprobe_v{named_for or arch}.so"
        compile_dsp(library, arch, tmp_path / "dsp.c", *options)
        return shutil.copy(host, tmp_path)

    return build


def flat(source, target, size):
    return (0, size, source, target, 0, 0, 0, 0)


def rows_of(arch, source, target, rows, width, source_stride, target_stride):
    """A 2D descriptor. Its fields are cut to their widths, as C bit-fields would be."""
    if arch == 73:
        shape = (width & 0xFFFF | rows << 16) & LOW
        return (0, TWO_D, source, target, 0, shape, source_stride | target_stride << 16, 0)
    kind = (10 if (source | target) >> 32 else 9) | source >> 32 << 8 | target >> 32 << 16
    shape, strides = width | (rows & 255) << 24, rows >> 8 & 255 | source_stride << 8
    return (0, TWO_D | target_stride, source & LOW, target & LOW, kind, shape, strides, 0)


def transfer(dsp, descriptor):
    dsp.call("dma", *descriptor, 1)


@pytest.mark.parametrize("arch", ARCHES)
def test_rows_go_through_vtcm_and_are_counted(host, arch):
    with probing(host, arch) as dsp:
        fd, buffer = dsp.mapped(MIB)
        vtcm = dsp.call("vtcm", 8 * MIB)
        data = bytes(n % 251 for n in range(3000))
        dsp.write(fd, 0, data)
        transfer(dsp, rows_of(arch, buffer + 1, vtcm, 300, 3, 10, 3))
        transfer(dsp, flat(vtcm, buffer + 4096, 900))
        assert (
            dsp.read(fd, 4096, 901)
            == b"".join(data[1 + n : 4 + n] for n in range(0, 3000, 10)) + b"\0"
        )
        counts = dsp.counts()
    assert counts.pop("dsp-packets") > 0
    assert counts == {
        "dsp-rpcs": 4,
        "dsp-mappings": 1,
        "dsp-evictions": 0,
        "dsp-faults": 0,
        "dma-transfers": 2,
        "dma-bytes": 1800,
        "dma-bytes-in": 900,
        "dma-bytes-out": 900,
        "dma-highest-address": buffer + 4096 + 899,
    }


def test_a_read_before_the_wait_sees_stale_data(host):
    with probing(host, 73) as dsp:
        assert divmod(dsp.call("early_read"), 10) == (0, 7)


def test_a_missing_wait_is_a_fault(host):
    with probing(host, 73) as dsp:
        _, buffer = dsp.mapped(MIB)
        with pytest.raises(StoppedError, match="returned without waiting"):
            dsp.call("dma", *flat(buffer, buffer + 128, 128), 0)
    assert dsp.process.returncode == 70


def test_a_program_can_be_left_to_survive_a_fault(host):
    with probing(host, 73, "survive-faults") as dsp:
        assert dsp.status_of("load", 0)[0] != 0
        assert dsp.status_of("vtcm", 4096)[0] != 0
        assert dsp.counts()["dsp-faults"] == 1
    assert dsp.process.returncode == 0


@pytest.mark.parametrize(
    ("arch", "descriptor", "message"),
    [
        (73, lambda at: rows_of(75, at, at + 64, 2, 4, 4, 4), "not of type 0"),
        (75, lambda at: rows_of(73, at, at + 64, 2, 4, 4, 4), "neither of type 9"),
        (79, lambda at: rows_of(79, at + 4 * GIB, at, 2, 4, 4, 4), "needs v81"),
        (73, lambda at: rows_of(73, at, at, 1, 65536, 0, 0), "size overflowed"),
        (81, lambda at: rows_of(81, at, at, 65536, 1, 1, 1), "size overflowed"),
        (81, lambda at: (0, 4 | 1 << 31, at, at + 4, 0, 0, 0, 0), "without waiting"),
        (81, lambda at: flat(at + MIB - 4, at, 8), "past the end of its mapping"),
    ],
)
def test_each_architecture_has_its_own_descriptors(host, arch, descriptor, message):
    with probing(host, arch) as dsp, pytest.raises(StoppedError, match=message):
        transfer(dsp, descriptor(dsp.mapped(MIB)[1]))


def test_the_most_rows_that_one_descriptor_takes(host):
    with probing(host, 75) as dsp:
        fd, buffer = dsp.mapped(MIB)
        dsp.write(fd, 0, b"\1\0" * 65536)
        transfer(dsp, rows_of(75, buffer, buffer + 512 * KIB, 65535, 1, 2, 1))
        assert dsp.read(fd, 512 * KIB, 65536) == b"\1" * 65535 + b"\0"


def test_vtcm_has_a_size(host):
    with probing(host, 79, "vtcm=100K") as dsp:
        assert not dsp.call("vtcm", 101 * KIB)
        vtcm = dsp.call("vtcm", 100 * KIB)
        assert dsp.call("load", vtcm) == LOW
        dsp.call("fill", vtcm, 800)
        with pytest.raises(
            StoppedError, match=r"entry\+0x\w+ in libprobe_v79.so .* overruns the VTCM"
        ):
            dsp.call("fill", vtcm, 801)
    with probing(host, 79) as dsp, pytest.raises(StoppedError, match=r"writes .* overruns the"):
        transfer(dsp, flat(dsp.mapped(MIB)[1], dsp.call("vtcm", 4 * KIB), 4 * KIB + 1))


def test_six_gib_lie_above_the_window_on_v81(host):
    with probing(host, 81, "extended-map") as dsp:
        buffers = [dsp.mapped(GIB + GIB // 2, extended=True) for _ in range(4)]
        out_fd, out = dsp.mapped(MIB)
        (first_fd, first), (third_fd, third) = buffers[0], buffers[2]
        assert first > 4 * GIB
        dsp.write(first_fd, 0, b"near")
        dsp.write(third_fd, first + 4 * GIB - third, b"far!")
        dsp.write(third_fd, 8 * GIB - 2 - third, b"line")
        for n, address in enumerate((first, first + 4 * GIB, 8 * GIB - 2)):
            transfer(dsp, rows_of(81, address, out + 4 * n, 2, 2, 2, 2))
        assert dsp.read(out_fd, 0, 12) == b"nearfar!line"
        assert dsp.counts()["dma-highest-address"] == first + 4 * GIB + 3
        assert dsp.counts()["dsp-evictions"] == 0
        with pytest.raises(StoppedError, match="read-only"):
            transfer(dsp, rows_of(81, out, first, 1, 4, 4, 4))


@pytest.mark.parametrize("by_dma", [True, False])
def test_an_address_cut_to_32_bits_is_a_fault(host, by_dma):
    with probing(host, 81, "extended-map") as dsp:
        cut, out = dsp.mapped(GIB, extended=True)[1] & LOW, dsp.mapped(MIB)[1]
        with pytest.raises(StoppedError, match="extended address cut to 32 bits"):
            transfer(dsp, flat(cut, out, 4)) if by_dma else dsp.call("load", cut)


@pytest.mark.parametrize(("arch", "settings"), [(81, ()), (79, ("extended-map",))])
def test_extended_mappings_are_only_on_v81_and_only_on_request(host, arch, settings):
    with probing(host, arch, *settings) as dsp:
        assert dsp.register(MIB, DELAYED_EXTENDED)[0] == 14


@pytest.mark.parametrize(("arch", "last"), [(73, 952), (75, 1152)])
def test_the_window_takes_its_size_and_no_more(host, arch, last):
    with probing(host, arch) as dsp:
        assert all(dsp.mapped(GIB)[1] for _ in range(2))
        assert not dsp.mapped(last * MIB + 1)[1]
        fd, buffer = dsp.mapped(last * MIB)
        dsp.write(fd, last * MIB - 4, b"\7\0\0\0")
        assert dsp.call("load", buffer + last * MIB - 4) == 7
        assert dsp.register(4096, PINNED)[0] == 2


def test_a_window_fragments_and_evictions_are_counted(host):
    with probing(host, 73, "window=3M") as dsp:
        first, second, third = (dsp.mapped(MIB) for _ in range(3))
        for _, address in (first, third):
            assert dsp.call("unmap", address, MIB) == 0
        dsp.free(third[0])
        fd, address = dsp.mapped(2 * MIB)
        assert not address
        dsp.call("unmap", second[1], MIB)
        assert dsp.call("map", fd, 2 * MIB) == first[1]
        assert dsp.counts()["dsp-evictions"] == 2
        with pytest.raises(StoppedError, match="not mapped"):
            dsp.call("load", third[1])


def test_the_65th_mapping_is_refused(host):
    with probing(host, 81, "extended-map") as dsp:
        mapped = [dsp.mapped(4096, extended=n % 2) for n in range(65)]
        assert [bool(address) for _, address in mapped] == [True] * 64 + [False]
        dsp.call("unmap", mapped[1][1])
        assert dsp.call("map", mapped[64][0], 4096)


def test_rpcmem_alloc2_can_be_missing(host):
    for settings, fits in ((), True), (["rpcmem-alloc2=no"], False):
        with probing(host, 75, *settings) as dsp:
            assert (dsp.register(3 * GIB)[0] == 0) == fits
            assert dsp.register(MIB)[0] == 0


def test_threads_have_their_own_vectors_and_dma(host):
    with probing(host, 73) as dsp:
        assert dsp.call("threads", 1000) == 4000
        assert 8000 <= dsp.counts()["dsp-packets"] < 20000


def test_a_modelled_instruction_counts_as_one_packet(host):
    with probing(host, 73) as dsp:
        totals = []
        for rounds in (1000, 3000):
            assert dsp.call("accumulate", rounds) == rounds
            totals.append(dsp.counts()["dsp-packets"])
    # Each round is the addition, then the packet that ends the loop.
    assert totals[1] - 2 * totals[0] == 2 * 2000


@pytest.mark.parametrize(
    "instruction", ["v1.qf16 = vadd(v2.hf, v3.hf)", "q2 = vcmp.gt(v2.sf, v3.sf)", "r16 = dmpoll"]
)
def test_a_modelled_instruction_changes_no_other_register(with_library, instruction):
    scalars = [f"r{n}" for n in (*range(16), 28)]
    controls = ("p3:0", "sa0", "lc0", "sa1", "lc1")
    lines = [f"r17 = #{n + 50}; {name} = r17" for n, name in enumerate(controls)]
    lines += [f"{name} = #{n + 1}" for n, name in enumerate(scalars)]
    lines += ["v0 = vsplat(r6)", instruction, "r18 = vextract(v0, r3)", "r18 = add(r18, #-7)"]
    reads = [(name, n + 1) for n, name in enumerate(scalars)]
    for name, value in reads + [(name, n + 50) for n, name in enumerate(controls)]:
        lines += [f"r17 = {name}", f"r17 = add(r17, #-{value})", "r18 = or(r18, r17)"]
    changed = ", ".join(f'"{name}"' for name in (*scalars, "r16", "r17", "r18"))
    code = f'int x; __asm__ volatile("{"; ".join(lines)}; %0 = r18" : "=r"(x) : : {changed});'
    with probing(with_library(ENTRY % f"{code} if (x) return x"), 73) as dsp:
        assert dsp.status_of("load")[0] == 0


def test_a_long_session_does_not_run_out_of_addresses(host):
    with probing(host, 75) as dsp:
        assert all(dsp.call("accumulate", 1) for _ in range(5000))


def test_the_compiler_has_its_helper_routines(host):
    with probing(host, 81) as dsp:
        assert dsp.call("helpers", 65, 4) == 16_01_0056


@pytest.mark.parametrize(
    ("instruction", "message"),
    [
        ("v0.sf = vfneg(v1.sf)", r"entry\+0x\w+ in .* has Vd32.sf=vfneg.* not modelled on v73"),
        ("v0.sf = vadd(v1.sf, v2.sf)", "not modelled on v73"),
        ("r0 = dmpause", "not modelled"),
        ("trap0(#1)", "not modelled"),
        ("{ v0.sf = v1.qf32; r0 = #1 }", "in a packet with others"),
        (".word 0x1f80c0ff; .word 0xafffffff", "DSP has stopped"),
    ],
)
def test_what_is_not_modelled_is_refused(with_library, instruction, message):
    program = with_library(ENTRY % f'__asm__ volatile("{instruction}")')
    with pytest.raises(StoppedError, match=message), probing(program, 73):
        pass


@pytest.mark.parametrize(
    ("arch", "source", "options", "message"),
    [
        (73, "int printf(const char *, ...);" + ENTRY % 'printf("%d", 1)', (), "lacks printf"),
        (73, "void HAP_mmap2(void);" + ENTRY % "HAP_mmap2()", (), "lacks HAP_mmap2"),
        (73, ENTRY % "", ("-Wl,--rosegment",), "two LOAD segments"),
        (75, ENTRY % "", (), "newer architecture"),
        (73, "int other;", (), "does not export entry"),
    ],
)
def test_a_library_that_a_phone_would_not_load(with_library, arch, source, options, message):
    program = with_library(source, arch, *options, named_for=73)
    with pytest.raises(StoppedError, match=f"0x80000406.*{message}"), probing(program, 73):
        pass


def test_every_import_that_the_audit_allows_is_provided(with_library):
    declared = "".join(f"void {name}(void);" for name in SERVICES)
    table = f"void (*volatile all[])(void) = {{{', '.join(SERVICES)}}};"
    program = with_library(declared + table + ENTRY % "(void)all[0]", 73, "-fno-builtin")
    with probing(program, 73) as dsp:
        assert dsp.status_of("load")[0] == 0
