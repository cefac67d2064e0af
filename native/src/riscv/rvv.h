/* Loads and widening for RVV 1.0 at any VLEN. A lane is a row of weights; `vl` of them start at
 * `lane`. Nothing beyond the V extension is needed. */
#if !defined(__riscv_v) || __riscv_v_intrinsic < 12000
#error "compile this file with the V extension and its 1.0 intrinsics"
#endif

#include <riscv_vector.h>

#include "core/kernels.h"

EQ_INLINE float half_to_float(uint16_t half) {
    return eq_half_to_float(half);
}

/* Without Zvfh: put the bits in place, and let a multiplication correct the exponent. */
EQ_INLINE vfloat32m4_t load_halves(const uint16_t *halves, size_t vl) {
    const vint16m2_t bits = __riscv_vle16_v_i16m2((const int16_t *)halves, vl);
    vint32m4_t wide = __riscv_vand(__riscv_vwmul(bits, 1 << 13, vl), (int32_t)0x8FFFFFFF, vl);
    const vbool8_t not_finite = __riscv_vmseq(__riscv_vand(bits, 0x7C00, vl), 0x7C00, vl);
    wide = __riscv_vor_mu(not_finite, wide, wide, (int32_t)EQ_FLOAT_INFINITY_BITS, vl);
    return __riscv_vfmul(__riscv_vreinterpret_f32m4(wide), 0x1p112f, vl);
}

EQ_INLINE vfloat32m4_t load_floats(const eq_format *f, eq_panel panel, size_t col, size_t lane,
                                   size_t vl) {
    const size_t at = col * EQ_PANEL + lane;
    if (f->type == EQ_F32) return __riscv_vle32_v_f32m4((const float *)panel.data + at, vl);
    const uint16_t *bits = (const uint16_t *)panel.data + at;
    if (f->type == EQ_F16) return load_halves(bits, vl);
    const vuint32m4_t wide = __riscv_vzext_vf2(__riscv_vle16_v_u16m2(bits, vl), vl);
    return __riscv_vreinterpret_f32m4(__riscv_vsll(wide, 16, vl));
}

/* d * scales[group] for each lane. */
EQ_INLINE vfloat32m4_t load_scales(const eq_format *f, eq_step step, int group, size_t lane,
                                   size_t vl) {
    const vfloat32m4_t d = load_halves(eq_step_d(step) + lane, vl);
    if (f->scales == EQ_SCALES_NONE) return d;
    const uint8_t *bytes = step.header + eq_header_scales(f, step.group + (size_t)group) + lane;
    vint8m1_t scales = __riscv_vle8_v_i8m1((const int8_t *)bytes, vl);
    if (f->scales == EQ_SCALES_NIBBLES) scales = __riscv_vand(scales, 15, vl);
    return __riscv_vfmul(d, __riscv_vfwcvt_f(__riscv_vsext_vf2(scales, vl), vl), vl);
}

EQ_INLINE vfloat32m4_t load_offsets(const eq_format *f, eq_step step, int group, size_t lane,
                                    size_t vl) {
    const vfloat32m4_t dmin = load_halves(eq_step_dmin(step) + lane, vl);
    if (f->scales == EQ_SCALES_NONE) return dmin;
    const uint8_t *bytes = step.header + eq_header_mins(f, step.group + (size_t)group) + lane;
    vuint8m1_t mins = __riscv_vle8_v_u8m1(bytes, vl);
    if (f->scales == EQ_SCALES_NIBBLES) mins = __riscv_vsrl(mins, 4, vl);
    const vint16m2_t negated = __riscv_vwmulsu(__riscv_vmv_v_x_i8m1(-1, vl), mins, vl);
    return __riscv_vfmul(dmin, __riscv_vfwcvt_f(negated, vl), vl);
}

/* A plane's bits of one column, moved to bit `to`. The segment load takes each word's four bytes
 * apart, and the compiler shares it among the columns of that word. */
EQ_INLINE vuint8m1_t load_field(const uint32_t *plane, int bits, int col, int to, size_t vl) {
    const int from = eq_quad_shift(bits, col / 4);
    const vuint8m1x4_t bytes =
        __riscv_vlseg4e8_v_u8m1x4((const uint8_t *)(plane + eq_quad_word(bits, col / 4)), vl);
    vuint8m1_t v = col % 4 == 0   ? __riscv_vget_u8m1(bytes, 0)
                   : col % 4 == 1 ? __riscv_vget_u8m1(bytes, 1)
                   : col % 4 == 2 ? __riscv_vget_u8m1(bytes, 2)
                                  : __riscv_vget_u8m1(bytes, 3);
    if (from > to) v = __riscv_vsrl(v, (size_t)(from - to), vl);
    if (from < to) v = __riscv_vsll(v, (size_t)(to - from), vl);
    if (!to && from + bits == 8) return v;
    return __riscv_vand(v, (uint8_t)(((1 << bits) - 1) << to), vl);
}

/* One column of a step, as stored: every code fits a signed byte. */
EQ_INLINE vint8m1_t load_codes(const eq_format *f, eq_step step, int col, size_t lane, size_t vl) {
    vuint8m1_t codes = load_field(step.low + lane, f->low.bits, col, 0, vl);
    if (f->high.bits)
        codes = __riscv_vor(codes, load_field(step.high + lane, f->high.bits, col, f->low.bits, vl),
                            vl);
    return __riscv_vreinterpret_i8m1(codes);
}
