/* The paths ime1 and ime2: RVV, with quantized matmuls handed to the matrix cores. */
#ifndef EQ_SPACEMIT_OFFLOAD_H
#define EQ_SPACEMIT_OFFLOAD_H

#include "riscv/ime.h"

extern const eq_offload eq_ime1_offload, eq_ime2_offload;

/* The board's unit, whether or not it turns out to work; NULL if it has none. */
const eq_ime_unit *eq_board_unit(void);

/* The board's part of `edgequant info`. */
void eq_describe_board(const eq_path *active);

#endif
