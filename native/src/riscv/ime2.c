/* IME2, on the K3's A100 cores: 8 x 8 x 16 tiles at VLEN 1024, and 8 x 8 x 32 of int4. */
#define LEVEL 2
#define SIDE 8
#define INT8_NAME "int8 8x8x16"
#define BYTES mf4
#define HALVES mf2
#define WORDS m1
#define PAIRS m2
#define UNIT eq_ime2
#include "riscv/ime_unit.h"
