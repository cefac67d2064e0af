/* Functions of float vectors, good to a few units in the last place. Arguments must be finite.
 * One that is out of range gives NaN, which sends the operator to the CPU. */
#ifndef EQ_HVX_MATHS_H
#define EQ_HVX_MATHS_H

#include "hexagon/dsp/hvx.h"

#define EQ_TINY 0x1p-100f
/* Stands in for minus infinity, which qf32 lacks. */
#define EQ_MASKED (-0x1p120f)

/* Of numbers that are not negative. */
EQ_INLINE vec f_below(vec x, float limit) {
    return x < f_splat(limit);
}

EQ_INLINE vec nan_where(vec where, vec otherwise) {
    return otherwise | (where & INT32_MAX);
}

EQ_INLINE vec f_scale(vec x, float factor) {
    return f_mul(x, f_splat(factor));
}

/* The highest power comes first. */
EQ_INLINE vec polynomial(vec x, const float *coefficients, size_t count) {
    vec sum = f_splat(coefficients[0]);
    for (size_t i = 1; i < count; i++) sum = f_mul_add(sum, x, f_splat(coefficients[i]));
    return sum;
}

/* For x from 2^-125 to 2^125: a guess from the bits, then Newton's method. */
EQ_INLINE vec f_reciprocal(vec x) {
    vec y = (vec)(0x7EF311C7u - (unsigned_vec)x);
    EQ_UNROLL
    for (int i = 0; i < 3; i++) y = f_mul(y, f_mul_add(f_negate(x), y, f_splat(2)));
    return y;
}

EQ_INLINE vec f_inverse_root(vec x) {
    const vec minus_half = f_scale(x, -0.5f);
    vec y = 0x5F3759DF - shift_right(x, 1);
    EQ_UNROLL
    for (int i = 0; i < 3; i++) y = f_mul(y, f_mul_add(f_mul(minus_half, y), y, f_splat(1.5f)));
    return y;
}

/* 0 below -86, and e^88 above 88. */
EQ_INLINE vec f_exp(vec x) {
    static const float taylor[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1, 1};
    const vec lowest = f_splat(-86);
    x = f_min(f_max(x, lowest), f_splat(88));
    const vec power = f_truncate(f_mul_add(x, f_splat(1.44269504f), f_splat(128.5f))) - 128;
    const vec whole = f_from_int(power);
    vec rest = f_mul_add(whole, f_splat(-0.693359375f), x); /* ln 2, in two parts */
    rest = f_mul_add(whole, f_splat(2.12194440e-4f), rest);
    const vec mantissa = polynomial(rest, taylor, EQ_COUNT(taylor));
    return (x != lowest) & (vec)((unsigned_vec)mantissa + (unsigned_vec)shift_left(power, 23));
}

/* ln(1 + x) for x from -0.3 to 1, as 2 artanh(x / (2 + x)). */
EQ_INLINE vec f_log_one_plus(vec x) {
    static const float series[] = {2.0f / 13, 2.0f / 11, 2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3, 2};
    const vec ratio = f_mul(x, f_reciprocal(f_add(x, f_splat(2))));
    return f_mul(ratio, polynomial(f_mul(ratio, ratio), series, EQ_COUNT(series)));
}

EQ_INLINE vec f_log(vec x) {
    const vec magnitude = f_abs(x), power = (magnitude - f_splat(0.70710678f)) >> 23;
    const vec mantissa = (vec)((unsigned_vec)magnitude - (unsigned_vec)shift_left(power, 23));
    const vec rest = f_log_one_plus(f_sub(mantissa, f_splat(1)));
    return nan_where(f_below(x, EQ_TINY), f_mul_add(f_from_int(power), f_splat(0.69314718f), rest));
}

EQ_INLINE vec f_sigmoid(vec x) {
    const vec small = f_exp(x | INT32_MIN), share = f_reciprocal(f_add(small, f_splat(1)));
    return choose(x < 0, f_mul(small, share), share);
}

EQ_INLINE vec f_tanh(vec x) {
    const vec small = f_exp(f_scale(f_abs(x), -2)), one = f_splat(1);
    const vec far = f_mul(f_sub(one, small), f_reciprocal(f_add(one, small))) | f_sign(x);
    const vec square = f_mul(x, x);
    const vec series = f_mul_add(square, f_splat(2.0f / 15), f_splat(-1.0f / 3));
    return choose(f_below(f_abs(x), 0.125f), f_mul_add(f_mul(x, square), series, x), far);
}

EQ_INLINE vec f_from_half(vec half) {
    const vec magnitude = half & 0x7FFF;
    const vec rebias =
        choose(magnitude >= 0x7C00, splat((255 - 31) << 23), splat((127 - 15) << 23));
    const vec subnormal = (magnitude != 0) & (f_from_int(magnitude) - (24 << 23));
    return f_sign(shift_left(half, 16)) |
           choose(magnitude < 0x400, subnormal, shift_left(magnitude, 13) + rebias);
}

/* Divides by a power of two, rounding to nearest even. */
EQ_INLINE vec round_off(vec v, vec bits) {
    return (v + ((splat(1) << (bits - 1)) - 1) + (v >> bits & 1)) >> bits;
}

/* Adds the mask to scores, or replaces them where it is minus infinity. */
EQ_INLINE vec apply_mask(vec scores, vec mask, vec slope) {
    const vec out = mask == f_splat(-__builtin_inff());
    return choose(out, f_splat(EQ_MASKED), f_mul_add(~out & mask, slope, scores));
}

/* e^(score - largest), and 0 for a score that is masked out even if all are. */
EQ_INLINE vec weight_of(vec score, vec largest) {
    return (score != f_splat(EQ_MASKED)) & f_exp(f_sub(score, largest));
}

/* What normalises weights: 0 if there are none. */
EQ_INLINE vec share_of(vec total) {
    return ~f_below(total, EQ_TINY) & f_reciprocal(total);
}

#endif
