/* A vector is two 256-bit registers. It runs on any VLEN from there up. */
#if !defined(__riscv_v) || __riscv_v_min_vlen < 256
#error "compile this file with the V and Zvl256b extensions"
#endif

#define LANES 16
#include "ops/vector/types.h"

enum { TILE_VECTORS = 2, TILE_ROWS = 4 };

#include "ops/vector/kernels.h"
#include "riscv/backends.h"

eq_status eq_run_rvv256(const eq_call *call) {
    return run_operator(call);
}
