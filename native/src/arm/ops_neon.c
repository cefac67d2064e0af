#ifndef __aarch64__
#error "compile this file for AArch64"
#endif

#include <arm_neon.h>

#define LANES 4
#include "ops/vector/types.h"

enum { TILE_VECTORS = 4, TILE_ROWS = 4 };

#define HAVE_HALVES
EQ_INLINE vfloat from_halves(vshort halves) {
    return (vfloat)vcvt_f32_f16((float16x4_t)halves);
}

EQ_INLINE vshort to_halves(vfloat v) {
    return (vshort)vcvt_f16_f32((float32x4_t)v);
}

#define HAVE_SQRT
EQ_INLINE vfloat vsqrt(vfloat v) {
    return (vfloat)vsqrtq_f32((float32x4_t)v);
}

#include "arm/backends.h"
#include "ops/vector/kernels.h"

eq_status eq_run_neon(const eq_call *call) {
    return run_operator(call);
}
