#if !defined(__AVX512F__) || !defined(__AVX512BW__) || !defined(__AVX512VL__)
#error "compile this file with AVX-512 F, BW and VL"
#endif

#include <immintrin.h>

#define LANES 16
#include "ops/vector/types.h"

enum { TILE_VECTORS = 2, TILE_ROWS = 8 };

#define HAVE_PARTS
EQ_INLINE vfloat load_part(const float *p, int n) {
    return _mm512_maskz_loadu_ps((__mmask16)((1u << n) - 1), p);
}

EQ_INLINE void store_part(float *p, vfloat v, int n) {
    _mm512_mask_storeu_ps(p, (__mmask16)((1u << n) - 1), v);
}

#define HAVE_HALVES
EQ_INLINE vfloat from_halves(vshort halves) {
    return _mm512_cvtph_ps((__m256i)halves);
}

EQ_INLINE vshort to_halves(vfloat v) {
    return (vshort)_mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}

#define HAVE_SQRT
EQ_INLINE vfloat vsqrt(vfloat v) {
    return _mm512_sqrt_ps(v);
}

#include "ops/vector/kernels.h"

const eq_op_kernels eq_ops_avx512 = KERNELS;
