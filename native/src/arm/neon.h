/* The vector layer for NEON, and what else its three paths share. */
#if !defined(__aarch64__) || !defined(__ARM_NEON)
#error "compile this file for AArch64 with NEON"
#endif

#include <arm_neon.h>

#include "core/activations.h"

enum { LANES = 4, FLOAT_ROWS = 4, FLOAT_VECTORS = 4 };
typedef int32x4_t vint;
typedef float32x4_t vfloat;

EQ_INLINE int8x16_t as_bytes(vint v) {
    return vreinterpretq_s8_s32(v);
}

EQ_INLINE vint vint_load(const uint32_t *p) {
    return vreinterpretq_s32_u32(vld1q_u32(p));
}

EQ_INLINE vint vint_load_bytes(const uint8_t *p) {
    uint32_t four;
    __builtin_memcpy(&four, p, sizeof four);
    return vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u32(vdup_n_u32(four)))));
}

EQ_INLINE vint vint_splat(int32_t value) {
    return vdupq_n_s32(value);
}

EQ_INLINE vint vint_or(vint a, vint b) {
    return vorrq_s32(a, b);
}

EQ_INLINE vint vint_field(vint v, int from, int bits, int to) {
    uint8x16_t bytes = vreinterpretq_u8_s32(v);
    bytes = from > to ? bytes >> (from - to) : bytes << (to - from);
    return vreinterpretq_s32_u8(bytes & (uint8_t)(((1 << bits) - 1) << to));
}

EQ_INLINE vint vint_nibble(vint v, int from) {
    return v >> from & 15;
}

EQ_INLINE vfloat vfloat_load(const float *p) {
    return vld1q_f32(p);
}

EQ_INLINE vfloat vfloat_load_half(const uint16_t *p) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p)));
}

EQ_INLINE vfloat vfloat_load_bfloat(const uint16_t *p) {
    return vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(p), 16));
}

EQ_INLINE void vfloat_store(float *p, vfloat v) {
    vst1q_f32(p, v);
}

EQ_INLINE vfloat vfloat_splat(float value) {
    return vdupq_n_f32(value);
}

EQ_INLINE vfloat vfloat_from_int(vint v) {
    return vcvtq_f32_s32(v);
}

EQ_INLINE vfloat vfloat_add(vfloat a, vfloat b) {
    return vaddq_f32(a, b);
}

EQ_INLINE vfloat vfloat_mul(vfloat a, vfloat b) {
    return vmulq_f32(a, b);
}

EQ_INLINE vfloat vfloat_add_product(vfloat sum, vfloat a, vfloat b) {
    return vfmaq_f32(sum, a, b);
}

EQ_INLINE vfloat vfloat_sub_product(vfloat sum, vfloat a, vfloat b) {
    return vfmsq_f32(sum, a, b);
}

EQ_INLINE float half_to_float(uint16_t half) {
    return vgetq_lane_f32(vcvt_f32_f16(vreinterpret_f16_u16(vdup_n_u16(half))), 0);
}

/* Where a group's dot product starts. Codes are multiplied as stored: all fit a signed byte. */
EQ_INLINE vint starting_dot(const eq_format *f, const eq_activations *a, int group) {
    return vint_splat(f->zero ? a->bias[group] : 0);
}

EQ_INLINE int8x16_t round_to_bytes(const float *x, float factor) {
    int16x8_t halves[2];
    EQ_UNROLL
    for (int i = 0; i < 2; i++)
        halves[i] =
            vuzp1q_s16(vreinterpretq_s16_s32(vcvtnq_s32_f32(vld1q_f32(x + 8 * i) * factor)),
                       vreinterpretq_s16_s32(vcvtnq_s32_f32(vld1q_f32(x + 8 * i + 4) * factor)));
    return vuzp1q_s8(vreinterpretq_s8_s16(halves[0]), vreinterpretq_s8_s16(halves[1]));
}

static inline void quantize_activations(const eq_format *format, const float *x, size_t steps,
                                        eq_activations *out, size_t stride) {
    const eq_format f = *format; /* a copy cannot alias the output */
    for (size_t s = 0; s < steps; s++, x += EQ_STEP) {
        uint32x4_t largest = vdupq_n_u32(0);
        EQ_UNROLL
        for (int i = 0; i < EQ_STEP; i += LANES)
            largest = vmaxq_u32(largest, vreinterpretq_u32_f32(vabsq_f32(vld1q_f32(x + i))));
        const eq_step_scale scale = eq_scale_for(vmaxvq_u32(largest));
        const int8x16_t first = round_to_bytes(x, scale.inverse);
        const int8x16_t last = round_to_bytes(x + 16, scale.inverse);
        vst1q_s8(out[s * stride].codes, first);
        vst1q_s8(out[s * stride].codes + 16, last);
        eq_finish_step(&f, scale.scale, vaddlvq_s8(first), vaddlvq_s8(last), out + s * stride);
    }
}
