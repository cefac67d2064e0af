/* What the AVX2 and AVX-512 paths share. */
#ifndef EQ_X86_COMMON_H
#define EQ_X86_COMMON_H

#include <immintrin.h>

#include "core/activations.h"

EQ_INLINE float half_to_float(uint16_t half) {
    return _cvtsh_ss(half);
}

EQ_INLINE int32_t activation_quad(const eq_activations *a, int quad) {
    int32_t codes;
    __builtin_memcpy(&codes, a->codes + 4 * quad, sizeof codes);
    return codes;
}

EQ_INLINE uint32_t largest_magnitude(const float *x) {
    __m256i largest = _mm256_setzero_si256();
    EQ_UNROLL
    for (int i = 0; i < EQ_STEP; i += 8)
        largest = _mm256_max_epi32(largest, _mm256_loadu_si256((const __m256i *)(x + i)) &
                                                _mm256_set1_epi32(EQ_FLOAT_ABS_MASK));
    __m128i half =
        _mm_max_epi32(_mm256_castsi256_si128(largest), _mm256_extracti128_si256(largest, 1));
    half = _mm_max_epi32(half, _mm_shuffle_epi32(half, 0x4E));
    return (uint32_t)_mm_cvtsi128_si32(_mm_max_epi32(half, _mm_shuffle_epi32(half, 0xB1)));
}

static inline void quantize_activations(const eq_format *format, const float *x, size_t steps,
                                        eq_activations *out, size_t stride) {
    const eq_format f = *format; /* a copy cannot alias the output */
    for (size_t s = 0; s < steps; s++, x += EQ_STEP) {
        const eq_step_scale scale = eq_scale_for(largest_magnitude(x));
        __m256i wide[4];
        EQ_UNROLL
        for (int i = 0; i < 4; i++)
            wide[i] =
                _mm256_cvtps_epi32(_mm256_loadu_ps(x + 8 * i) * _mm256_set1_ps(scale.inverse));
        /* Packing works within 128-bit halves; the permutation restores the order. */
        const __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(wide[0], wide[1]),
                                                  _mm256_packs_epi32(wide[2], wide[3]));
        const __m256i codes =
            _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        _mm256_storeu_si256((__m256i *)out[s * stride].codes, codes);
        __m256i sums = _mm256_sad_epu8(codes ^ _mm256_set1_epi8(-128), _mm256_setzero_si256());
        sums = _mm256_add_epi32(sums, _mm256_shuffle_epi32(sums, 0x4E));
        eq_finish_step(&f, scale.scale, _mm256_extract_epi32(sums, 0) - 16 * 128,
                       _mm256_extract_epi32(sums, 4) - 16 * 128, out + s * stride);
    }
}

#endif
