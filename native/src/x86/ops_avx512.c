#if !defined(__AVX512F__) || !defined(__AVX512DQ__)
#error "compile this file with AVX-512 F and DQ"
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

#define HAVE_EXP2
#define exp2_negative exp2_quick
EQ_INLINE vfloat exp2_quick(vfloat x) {
    const vfloat f = _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF); /* x - floor(x), or 0 */
    const vfloat high = (0.0018671459f * f + 0.00901699679f) * f + 0.0557999371f;
    const vfloat fit = ((high * f + 0.240164444f) * f + 0.693151312f) * f + 1; /* minimax, of 2^f */
    return _mm512_scalef_ps(fit, x);
}

#include "ops/vector/kernels.h"
#include "x86/backends.h"

eq_status eq_run_avx512(const eq_call *call) {
    return run_operator(call);
}
