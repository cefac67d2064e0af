/* Portable conversions between float, half and bfloat16. Narrowing rounds to nearest even. */
#ifndef EQ_HALF_H
#define EQ_HALF_H

#include "core/base.h"

#define EQ_HALF_MAX 65504.0f
#define EQ_FLOAT_ABS_MASK 0x7FFFFFFFu
#define EQ_FLOAT_INFINITY_BITS 0x7F800000u

EQ_INLINE uint32_t eq_float_bits(float value) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

EQ_INLINE float eq_bits_float(uint32_t bits) {
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

/* Nearest integer, ties to even, for magnitudes below 2^22. */
EQ_INLINE float eq_round(float value) {
    const float shifted = value + 0x1.8p23f;
    return shifted - 0x1.8p23f;
}

EQ_INLINE float eq_half_to_float(uint16_t half) {
    const uint32_t sign = (uint32_t)(half & 0x8000) << 16, magnitude = half & 0x7FFFu;
    if (magnitude < 0x400) return eq_bits_float(sign | eq_float_bits((float)magnitude * 0x1p-24f));
    const uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    return eq_bits_float(sign | ((magnitude << 13) + (rebias << 23)));
}

EQ_INLINE uint16_t eq_float_to_half(float value) {
    const uint32_t sign = eq_float_bits(value) >> 16 & 0x8000;
    const uint32_t bits = eq_float_bits(value) & EQ_FLOAT_ABS_MASK;
    const float magnitude = eq_bits_float(bits);
    if (bits > EQ_FLOAT_INFINITY_BITS) return (uint16_t)(sign | 0x7E00);
    if (magnitude >= 65520.0f) return (uint16_t)(sign | 0x7C00);
    if (magnitude < 0x1p-14f) return (uint16_t)(sign | (uint32_t)eq_round(magnitude * 0x1p24f));
    const uint32_t rounded = bits + 0xFFF + (bits >> 13 & 1);
    return (uint16_t)(sign | (rounded - ((127u - 15) << 23)) >> 13);
}

EQ_INLINE float eq_bfloat_to_float(uint16_t bfloat) {
    return eq_bits_float((uint32_t)bfloat << 16);
}

EQ_INLINE uint16_t eq_float_to_bfloat(float value) {
    const uint32_t bits = eq_float_bits(value);
    if ((bits & EQ_FLOAT_ABS_MASK) > EQ_FLOAT_INFINITY_BITS) return (uint16_t)(bits >> 16 | 0x40);
    return (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

#endif
