"""Works out selftest's known answers with the gguf package, sharing no code with the library."""

import gguf
import numpy as np

# Where each format keeps its halves.
HALVES = {
    "Q4_0": [0], "Q4_1": [0, 2], "Q5_0": [0], "Q5_1": [0, 2], "Q8_0": [0],
    "Q2_K": [80, 82], "Q3_K": [108], "Q4_K": [0, 2], "Q5_K": [0, 2], "Q6_K": [208],
    "F16": [0], "BF16": [], "F32": [],
}  # fmt: skip
COLS = 256


def _random_numbers():
    seed = 1
    while True:
        seed = (seed * 1664525 + 1013904223) % 2**32
        yield seed >> 16


def _sample_row(name):
    kind = gguf.GGMLQuantizationType[name]
    block, size = gguf.GGML_QUANT_SIZES[kind]
    numbers = _random_numbers()
    if not HALVES[name]:
        values = np.float32([next(numbers) / 2**15 - 1 for _ in range(COLS)])
        return gguf.quantize(values, kind).view(np.uint8)
    row = bytearray()
    for _ in range(COLS // block):
        data = bytearray(next(numbers) >> 8 for _ in range(size))
        for at in HALVES[name]:
            data[at : at + 2] = (next(numbers) & 0x8FFF | 0x2000).to_bytes(2, "little")
        row += data
    return np.frombuffer(row, np.uint8)


def table_line(name):
    values = gguf.dequantize(_sample_row(name), gguf.GGMLQuantizationType[name])
    digest = 0
    for bits in values.view(np.uint32).tolist():
        digest = (digest * 31 + (bits ^ bits >> 16)) % 2**32
    x = [col * 37 % 255 - 127 if col % 32 else 127 for col in range(COLS)]
    return f"[EQ_{name}] = {{0x{digest:08X}, {values.astype(np.float64) @ x:.8e}f}},"
