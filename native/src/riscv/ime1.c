/* IME1, on the K1's first cluster: 4 x 4 x 8 tiles at VLEN 256. */
#define LEVEL 1
#define SIDE 4
#define INT8_NAME "int8 4x4x8"
#define BYTES m1
#define HALVES m2
#define WORDS m4
#define PAIRS m8
#define UNIT eq_ime1
#include "riscv/ime_unit.h"
