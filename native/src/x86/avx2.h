/* The vector layer for AVX2: LANES lanes of 32 bits. */
#if !defined(__AVX2__) || !defined(__FMA__) || !defined(__F16C__)
#error "compile this file with AVX2, FMA and F16C"
#endif

#include "x86/common.h"

enum { LANES = 8, FLOAT_ROWS = 6, FLOAT_VECTORS = 2 };
typedef __m256i vint;
typedef __m256 vfloat;

EQ_INLINE vint vint_load(const uint32_t *p) {
    return _mm256_loadu_si256((const vint *)p);
}

/* A signed byte into each lane. */
EQ_INLINE vint vint_load_bytes(const uint8_t *p) {
    return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)p));
}

EQ_INLINE vint vint_splat(int32_t value) {
    return _mm256_set1_epi32(value);
}

EQ_INLINE vint vint_or(vint a, vint b) {
    return _mm256_or_si256(a, b);
}

/* In every byte, moves `bits` bits from bit `from` to bit `to`, and clears the rest. */
EQ_INLINE vint vint_field(vint v, int from, int bits, int to) {
    if (bits == 8) return v;
    if (from > to) v = _mm256_srli_epi32(v, from - to);
    if (from < to) v = _mm256_slli_epi32(v, to - from);
    return _mm256_and_si256(v, vint_splat((int32_t)(eq_quad_mask(bits) << to)));
}

/* The four bits of each lane that start at bit `from`. */
EQ_INLINE vint vint_nibble(vint v, int from) {
    return _mm256_and_si256(_mm256_srli_epi32(v, from), vint_splat(15));
}

EQ_INLINE vfloat vfloat_load(const float *p) {
    return _mm256_loadu_ps(p);
}

EQ_INLINE vfloat vfloat_load_half(const uint16_t *p) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)p));
}

EQ_INLINE vfloat vfloat_load_bfloat(const uint16_t *p) {
    const vint wide = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)p));
    return _mm256_castsi256_ps(_mm256_slli_epi32(wide, 16));
}

EQ_INLINE void vfloat_store(float *p, vfloat v) {
    _mm256_storeu_ps(p, v);
}

EQ_INLINE vfloat vfloat_splat(float value) {
    return _mm256_set1_ps(value);
}

EQ_INLINE vfloat vfloat_from_int(vint v) {
    return _mm256_cvtepi32_ps(v);
}

EQ_INLINE vfloat vfloat_add(vfloat a, vfloat b) {
    return _mm256_add_ps(a, b);
}

EQ_INLINE vfloat vfloat_mul(vfloat a, vfloat b) {
    return _mm256_mul_ps(a, b);
}

EQ_INLINE vfloat vfloat_add_product(vfloat sum, vfloat a, vfloat b) {
    return _mm256_fmadd_ps(a, b, sum);
}

EQ_INLINE vfloat vfloat_sub_product(vfloat sum, vfloat a, vfloat b) {
    return _mm256_fnmadd_ps(a, b, sum);
}
