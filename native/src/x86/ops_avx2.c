#if !defined(__AVX2__) || !defined(__FMA__) || !defined(__F16C__)
#error "compile this file with AVX2, FMA and F16C"
#endif

#include <immintrin.h>

#define LANES 8
#include "ops/vector/types.h"

enum { TILE_VECTORS = 2, TILE_ROWS = 4 };

EQ_INLINE __m256i first_lanes(int n) {
    return (__m256i)((vint){0, 1, 2, 3, 4, 5, 6, 7} < n);
}

#define HAVE_PARTS
EQ_INLINE vfloat load_part(const float *p, int n) {
    return _mm256_maskload_ps(p, first_lanes(n));
}

/* AMD's masked stores are slower than these. */
EQ_INLINE void store_part(float *p, vfloat v, int n) {
    __m128 rest = _mm256_castps256_ps128(v);
    if (n & 4) _mm_storeu_ps(p, rest), rest = _mm256_extractf128_ps(v, 1), p += 4;
    if (n & 2) __builtin_memcpy(p, &rest, 2 * sizeof *p), rest = _mm_movehl_ps(rest, rest), p += 2;
    if (n & 1) _mm_store_ss(p, rest);
}

#define HAVE_HALVES
EQ_INLINE vfloat from_halves(vshort halves) {
    return _mm256_cvtph_ps((__m128i)halves);
}

EQ_INLINE vshort to_halves(vfloat v) {
    return (vshort)_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}

#define HAVE_SQRT
EQ_INLINE vfloat vsqrt(vfloat v) {
    return _mm256_sqrt_ps(v);
}

#include "ops/vector/kernels.h"
#include "x86/backends.h"

eq_status eq_run_avx2(const eq_call *call) {
    return run_operator(call);
}
