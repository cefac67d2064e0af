/* The vector layer for AVX-512: LANES lanes of 32 bits. */
#if !defined(__AVX512F__) || !defined(__AVX512BW__)
#error "compile this file with AVX-512 F and BW"
#endif

#include "x86/common.h"

enum { LANES = 16, FLOAT_ROWS = 8, FLOAT_VECTORS = 2 };
typedef __m512i vint;
typedef __m512 vfloat;

EQ_INLINE vint vint_load(const uint32_t *p) {
    return _mm512_loadu_si512((const vint *)p);
}

EQ_INLINE vint vint_load_bytes(const uint8_t *p) {
    return _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)p));
}

EQ_INLINE vint vint_splat(int32_t value) {
    return _mm512_set1_epi32(value);
}

EQ_INLINE vint vint_or(vint a, vint b) {
    return _mm512_or_si512(a, b);
}

EQ_INLINE vint vint_field(vint v, int from, int bits, int to) {
    if (bits == 8) return v;
    if (from > to) v = _mm512_srli_epi32(v, from - to);
    if (from < to) v = _mm512_slli_epi32(v, to - from);
    return _mm512_and_si512(v, vint_splat((int32_t)(eq_quad_mask(bits) << to)));
}

EQ_INLINE vint vint_nibble(vint v, int from) {
    return _mm512_and_si512(_mm512_srli_epi32(v, from), vint_splat(15));
}

EQ_INLINE vfloat vfloat_load(const float *p) {
    return _mm512_loadu_ps(p);
}

EQ_INLINE vfloat vfloat_load_half(const uint16_t *p) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)p));
}

EQ_INLINE vfloat vfloat_load_bfloat(const uint16_t *p) {
    const vint wide = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)p));
    return _mm512_castsi512_ps(_mm512_slli_epi32(wide, 16));
}

EQ_INLINE void vfloat_store(float *p, vfloat v) {
    _mm512_storeu_ps(p, v);
}

EQ_INLINE vfloat vfloat_splat(float value) {
    return _mm512_set1_ps(value);
}

EQ_INLINE vfloat vfloat_from_int(vint v) {
    return _mm512_cvtepi32_ps(v);
}

EQ_INLINE vfloat vfloat_add(vfloat a, vfloat b) {
    return _mm512_add_ps(a, b);
}

EQ_INLINE vfloat vfloat_mul(vfloat a, vfloat b) {
    return _mm512_mul_ps(a, b);
}

EQ_INLINE vfloat vfloat_add_product(vfloat sum, vfloat a, vfloat b) {
    return _mm512_fmadd_ps(a, b, sum);
}

EQ_INLINE vfloat vfloat_sub_product(vfloat sum, vfloat a, vfloat b) {
    return _mm512_fnmadd_ps(a, b, sum);
}
