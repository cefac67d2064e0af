/* A vector is two registers of the smallest VLEN. It runs on any VLEN. */
#ifndef __riscv_v
#error "compile this file with the V extension"
#endif

#define LANES 8
#include "ops/vector/types.h"

enum { TILE_VECTORS = 2, TILE_ROWS = 4 };

#include "ops/vector/kernels.h"
#include "riscv/backends.h"

eq_status eq_run_rvv128(const eq_call *call) {
    return run_operator(call);
}
