"""A target root that looks like a board, and holds its simulator."""

from functools import partial
from pathlib import Path

from crossdock.runners.simulators.ime.boards import BOARDS, Board
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest
from crossdock.systems import PLATFORMS
from crossdock.toolchains import linux

# The simulator's own address range, which instruction counts leave out.
ADDRESSES = range(0x2A_0000_0000, 0x2A_0100_0000)
SOURCES = sorted(Path(__file__).parent.glob("*.[ch]"))
_LIBRARY = "simulator.so"
PRELOAD = f"LD_PRELOAD=/{_LIBRARY}"


def board_root(model: str, target_root: Path) -> Path:
    board = BOARDS[model]
    key = short_digest(board, [files.sha256(path) for path in (Path(__file__), *SOURCES)])
    what = f"the {model} simulator"
    simulator = store.provide(f"{model}-{key}", what, partial(_compile, board))
    lay_out = partial(_lay_out, board, simulator.name, target_root)
    return store.provide(f"{model}-{key}-on-{target_root.name}", f"the {model} board", lay_out)


def _compile(board: Board, folder: Path) -> None:
    platform = PLATFORMS["linux-riscv64"]
    with files.scratch_folder() as scratch:
        compiler = linux.write_toolchain(platform.arch, platform.oldest, scratch, scratch).env["CC"]
        command: process.Command = [
            *(compiler, "-O2", "-Wall", "-Wextra", "-Werror", "-fPIC", "-fvisibility=hidden"),
            "-fno-delete-null-pointer-checks",
            f"-DCORES={len(board.cores)}",
            f"-DMATRIX_CORES={board.matrix_cores}ull",
            f"-DSET_ASIDE_CORES={board.set_aside_cores}ull",
            *("-shared", "-Wl,-z,initfirst", f"-Wl,--image-base={ADDRESSES.start:#x}"),
            *(path for path in SOURCES if path.suffix == ".c"),
            *("-o", folder / _LIBRARY),
        ]
        process.run(command, what="compiling the simulator")


def _lay_out(board: Board, simulator: str, target_root: Path, root: Path) -> None:
    files.link_to_neighbour(root, target_root)
    (root / _LIBRARY).symlink_to(Path("..", simulator, _LIBRARY))
    every_core = f"0-{len(board.cores) - 1}\n"
    texts = {
        "proc/board-cpuinfo": board.cpuinfo(),
        **{f"sys/devices/system/cpu/{k}": every_core for k in ("online", "possible", "present")},
    }
    for path, text in texts.items():
        files.write_atomically(root / path, text)
    if board.set_aside_cores:
        # The root is read-only, and the simulator only needs something that opens for writing.
        (root / "proc/set_ai_thread").symlink_to("/dev/zero")
