/* The back ends ime1 and ime2: RVV, with quantized matmuls handed to the matrix cores. */
#ifndef EQ_SPACEMIT_BACKEND_H
#define EQ_SPACEMIT_BACKEND_H

#include "backend/backend.h"
#include "riscv/ime.h"

extern const eq_backend eq_backend_ime1, eq_backend_ime2;

/* The board's unit, whether or not it turns out to work; NULL if it has none. */
const eq_ime_unit *eq_board_unit(void);

/* The board's part of `edgequant info`. */
void eq_describe_board(const eq_backend *active);

#endif
