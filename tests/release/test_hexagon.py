"""edgequant's Android library and DSP libraries, together on the simulated phones."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from tests.support.compilers import cmake_file
from tests.support.phones import ANDROID, command_on, compile_android
from tests.support.projects import REPOSITORY, shell

from crossdock.check import counters
from crossdock.check.dsp import dsp_environment, parse_dsp_settings
from crossdock.fetch import packaged
from crossdock.hardware.architectures import CPUS
from crossdock.python.spec import DEFAULT
from crossdock.runners.environments.base import Environment, Needs
from crossdock.runners.selection import runner_for
from crossdock.support import files
from crossdock.toolchains import hexagon
from crossdock.toolchains.hexagon.machine_code import inspect

SOURCE = REPOSITORY / "native"
BUILDS = SOURCE / "build/tests/android"  # kept, so that the next run compiles only what changed
HERE = Path(__file__).with_name("hexagon")
GIB = 2**30
SMALL_WINDOW = {"settings": ["window=64M"], "EDGEQUANT_HEX_WINDOW": "64"}


def build(source, folder, toolchain, **defines):
    defines |= {"CMAKE_MAKE_PROGRAM": packaged.ninja(), "EDGEQUANT_WERROR": "ON"}
    options = [f"-D{name}={value}" for name, value in defines.items()]
    shell(
        packaged.cmake(), "-GNinja", "-S", source, "-B", folder, "--toolchain", toolchain, *options
    )
    shell(packaged.cmake(), "--build", folder)


def install(prefix, sdk="", mapper=""):
    """The archive's files, the Python package and the scenarios' program."""
    for name in "cpu", "dsp":
        (BUILDS / name).mkdir(parents=True, exist_ok=True)
    build(
        *(SOURCE, BUILDS / "main"),
        cmake_file(ANDROID, BUILDS / "cpu"),
        HEXAGON_TOOLCHAIN_FILE=hexagon.write_toolchain(BUILDS / "dsp", SOURCE).file,
        HEXAGON_SDK_ROOT=sdk,
        EDGEQUANT_HEXAGON_MAPPER=mapper,
        EDGEQUANT_HEXAGON_ARCHES="v81" if sdk else "v73;v75;v79;v81",
    )
    shutil.copytree(SOURCE / "python", prefix, dirs_exist_ok=True)
    for part in "archive", "wheel":
        shell(
            packaged.cmake(), "--install", BUILDS / "main", "--component", part, "--prefix", prefix
        )
    linking = (f"-I{prefix}/include", f"-L{prefix}/lib", "-ledgequant", "-Wl,-rpath,$ORIGIN/../lib")
    compile_android(prefix / "bin/scenarios", HERE / "scenarios.c", *linking)
    return prefix


@pytest.fixture(scope="module")
def phone(tmp_path_factory):
    return install(tmp_path_factory.mktemp("phone"))


def run(prefix, arch, command, settings=(), **variables):
    """The `name: value` lines that a program printed, and the simulator's counters."""
    cpu, (program, *words) = f"snapdragon-v{arch}", command.split()
    with files.scratch_folder() as folder:
        env = counters.environment(folder) | dsp_environment(parse_dsp_settings(settings))
        result = subprocess.run(
            [*command_on(cpu, prefix / "bin" / program), *words],
            env=env | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        printed = dict(line.split(": ", 1) for line in result.stdout.splitlines())
        return printed, counters.read(folder, CPUS[cpu].counters)


@pytest.mark.parametrize("arch", [73, 75, 79, 81])
def test_the_libraries_pass_strict_inspection(phone, arch):
    report = inspect(phone / f"lib/libedgequant_v{arch}_skel.so")
    assert "multiply_Q4_K" in {function.name for function in report.functions}
    assert not list(report.strict_findings())


def test_six_gib_of_weights_give_the_same_answers_mapped_whole_or_in_turn(phone):
    answers, counts = run(phone, 81, "scenarios sparse", ["extended-map"])
    assert len(set(answers.values())) == 4
    assert counts["dsp-evictions"] == 0
    assert counts["dma-highest-address"] > 9 * GIB
    for arch, settings, variables in [
        (81, ["extended-map"], {"EDGEQUANT_HEX_DMA64": "off"}),
        (81, [], {}),
        (73, ["rpcmem-alloc2=false"], {}),
    ]:
        in_turn, counts = run(phone, arch, "scenarios sparse", settings, **variables)
        assert in_turn == answers
        assert counts["dsp-evictions"] >= 4
        assert counts["dma-highest-address"] < 4 * GIB


def test_a_transfer_crosses_a_multiple_of_4_gib(phone):
    counts = run(phone, 81, "scenarios across_the_line", ["extended-map"])[1]
    assert 8 * GIB < counts["dma-highest-address"] < 8 * GIB + 32768


@pytest.mark.parametrize(("arch", "settings"), [(73, []), (81, ["extended-map"])])
def test_the_65th_mapping_evicts_an_idle_one(phone, arch, settings):
    assert run(phone, arch, "scenarios many_buffers", settings)[1]["dsp-evictions"] > 1


def test_a_fragmented_window_is_emptied_and_filled_again(phone):
    assert run(phone, 75, "scenarios fragments", **SMALL_WINDOW)[1]["dsp-evictions"] >= 3


def test_defragmenting_keeps_extended_mappings(phone):
    counts = run(phone, 81, "scenarios no_room", ["extended-map", "window=16M"])[1]
    assert counts["dsp-evictions"] == 0


def test_a_buffer_and_its_clone_are_mapped_counted_and_flushed_once(phone):
    assert run(phone, 79, "scenarios shared_buffer", **SMALL_WINDOW)[1]["dsp-evictions"] == 0


@pytest.mark.parametrize(
    ("arch", "settings", "limit"),
    [
        (73, [], f"the DSP's 32-bit window holds at most {2999 << 20}"),
        (75, ["rpcmem-alloc2=false"], f"rpcmem_alloc holds at most {2 * GIB - 65536}"),
        (81, ["extended-map"], f"one extended mapping holds at most {4094 << 20}"),
    ],
)
def test_an_oversized_buffer_is_refused_with_the_sizes(phone, arch, settings, limit):
    printed = run(phone, arch, "scenarios oversized", settings)[0]
    assert f"{5 * GIB} bytes can never be mapped: {limit}" in printed["buffer"]
    assert limit in printed["tensor"]


@pytest.mark.parametrize(
    ("arch", "settings", "at_64_kib"), [(73, [], "4"), (75, [], "2"), (81, ["extended-map"], "2")]
)
def test_transfers_past_a_descriptors_limits_go_in_pieces(phone, arch, settings, at_64_kib):
    # One of the transfers is always the result's.
    expected = {"70000 rows": "3", "64 KiB apart": at_64_kib, "16 MiB apart": "4"}
    assert run(phone, arch, "scenarios large_transfers", settings)[0] == expected


def test_a_batch_is_one_rpc_and_the_cpu_runs_what_the_dsp_cannot(phone):
    assert run(phone, 73, "scenarios batches")[1]["dsp-rpcs"] < 10


def test_matmul_moves_each_weight_byte_once_per_batch_of_rows(phone):
    expected = {"1 rows": "1", "64 rows": "1", "128 rows": "2"}
    assert run(phone, 79, "scenarios weight_traffic")[0] == expected


@pytest.mark.slow
def test_matmul_executes_at_most_an_eighth_of_the_scalar_builds_packets(phone, tmp_path):
    defines = {"HEXAGON_ARCH": "v73", "EDGEQUANT_HEXAGON_SCALAR": "ON"}
    build(SOURCE / "src/hexagon/dsp", BUILDS / "scalar", BUILDS / "dsp/toolchain.cmake", **defines)
    shutil.copytree(phone, tmp_path, dirs_exist_ok=True)
    shutil.copy(BUILDS / "scalar/libedgequant_v73_skel.so", tmp_path / "lib")
    vector, scalar = (run(prefix, 73, "scenarios packets")[0] for prefix in (phone, tmp_path))
    ratios = {name: round(int(scalar[name]) / int(vector[name]), 1) for name in vector}
    print(vector, ratios)
    assert len(ratios) == 20
    assert min(ratios.values()) >= 8


def test_every_operator_passes_with_little_vtcm_and_weights_above_4_gib(phone):
    printed, counts = run(phone, 81, "edgequant selftest", ["extended-map", "vtcm=256K"])
    assert printed["hexagon"] == "ok"
    assert counts["dma-highest-address"] > 4 * GIB


@pytest.mark.parametrize(
    ("arch", "option", "variable", "state"),
    [
        (81, "", "", "on, by a simulator's service"),
        (81, "", "False", "off: it was switched off"),
        (81, "--hex-dma64 0", "1", "off: it was switched off"),
        (81, "--hex-dma64", "0", "on, by a simulator's service"),
        (79, "--hex-dma64 on", "", "off: it needs v81"),
    ],
)
def test_dma64_is_switched_by_the_option_or_the_variable(phone, arch, option, variable, state):
    command = f"edgequant info {option}"
    printed, counts = run(phone, arch, command, ["extended-map"], EDGEQUANT_HEX_DMA64=variable)
    assert printed["dma64"] == state
    assert (counts["dma-highest-address"] > 4 * GIB) == state.startswith("on")
    assert printed["maps above 4 GiB on a device"] == "no"


@pytest.mark.parametrize("variable", ["ADSP_LIBRARY_PATH", "DSP_LIBRARY_PATH"])
def test_the_libraries_are_found_whatever_the_search_path_was(phone, variable):
    assert run(phone, 75, "edgequant info", **{variable: "/vendor/dsp"})[0]["dsp library"] == "v75"


def test_without_its_dsp_library_the_cpu_runs(phone, tmp_path):
    shutil.copytree(phone, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*v79*"))
    printed = run(tmp_path, 79, "edgequant info")[0]
    assert printed["path"] == "neon-dotprod"
    assert printed["dsp"] == "not used: the DSP cannot load libedgequant_v79_skel.so (0x80000406)"


@pytest.mark.slow
def test_a_layer_of_the_example_model_matches_the_cpu(phone, tmp_path):
    python = Environment.create(tmp_path, ANDROID, DEFAULT, [], Needs(requires=("gguf",)))
    python.use(runner_for(CPUS["snapdragon-v73"], ANDROID, python.root))
    modules = os.pathsep.join(map(str, [phone, REPOSITORY / "examples/llama"]))
    command = [*python.command("python"), HERE / "layer.py"]
    output = subprocess.check_output(command, cwd=tmp_path, env={"PYTHONPATH": modules})
    report = json.loads(output)
    print(report)
    assert report["on the CPU"] == ["get_rows"]
    assert report["on the DSP"] == ["attention", "glu", "matmul", "rms_norm", "rope", "set_rows"]
    assert report["error"] < 1e-4


def test_a_build_with_the_sdk_maps_through_its_owners_file(tmp_path):
    (tmp_path / "sdk/incs").mkdir(parents=True)
    (tmp_path / "sdk/incs/mock_sdk.h").write_text(
        '#include "hexagon/dsp/services.h"\n'
        "EQ_WEAK_IMPORT uint64_t simulator_map_extended(int, uint64_t);\n"
        "EQ_WEAK_IMPORT int simulator_unmap_extended(uint64_t);\n"
    )
    prefix = install(tmp_path / "phone", tmp_path / "sdk", HERE / "mapper.c")
    printed, counts = run(prefix, 81, "edgequant info", ["extended-map"])
    assert (printed["maps above 4 GiB on a device"], printed["dma64"]) == ("yes", "on")
    assert counts["dma-highest-address"] > 4 * GIB
    # A phone that refuses the extended flags gets the window.
    printed, counts = run(prefix, 81, "edgequant info")
    assert printed["path"] == "hexagon"
    assert counts["dma-highest-address"] < 4 * GIB
