"""The boards behind the SpacemiT CPU models, as their kernels describe them."""

from dataclasses import dataclass

_X60_ISA = (
    "rv64imafdcv_zicbom_zicboz_zicntr_zicond_zicsr_zifencei_zihintpause_zihpm_zfh_zfhmin_zca_zcd"
    "_zba_zbb_zbc_zbs_zkt_zve32f_zve32x_zve64d_zve64f_zve64x_zvfh_zvfhmin_zvkt"
)
_K3_ISA = f"{_X60_ISA}_zawrs_zfa_zcb_zvbb_zvbc"


@dataclass(frozen=True)
class Core:
    name: str
    isa: str
    marchid: int
    mimpid: int


@dataclass(frozen=True)
class Board:
    cores: tuple[Core, ...]
    matrix_cores: int  # a mask, as are the cores that take a write to /proc/set_ai_thread
    set_aside_cores: int = 0

    def cpuinfo(self) -> str:
        return "".join(
            f"processor\t: {number}\nhart\t\t: {number}\nmodel name\t: Spacemit(R) {core.name}\n"
            f"isa\t\t: {core.isa}\nmmu\t\t: sv39\nmvendorid\t: 0x710\n"
            f"marchid\t\t: {core.marchid:#x}\nmimpid\t\t: {core.mimpid:#x}\n\n"
            for number, core in enumerate(self.cores)
        )


_X60 = Core("X60", _X60_ISA, 0x8000000058000001, 0x1000000049772200)
_X100 = Core("X100", _K3_ISA, 0x8000000058000002, 0x33D8A600)
_A100 = Core("A100", _K3_ISA, 0x8000000041000002, 0x10000000D5686200)

BOARDS = {
    "spacemit-x60": Board((_X60,) * 8, matrix_cores=0x0F),
    "spacemit-a100": Board((_X100,) * 8 + (_A100,) * 8, 0xFF00, set_aside_cores=0xFF00),
}
