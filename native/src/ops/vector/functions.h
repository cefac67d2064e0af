/* Elementary functions of vectors, good to a few units in the last place. NaN gives NaN. */
#include "ops/formulas.h"

/* Adding this rounds a small number to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p23f
#define LOG2_E 1.44269504f
#define LN2_HIGH 0x1.62ep-1f /* short enough to be multiplied exactly */
#define LN2_LOW 3.19461833e-5f

/* e^x is 2^power * (1 + fraction). */
typedef struct {
    vbits power;
    vfloat fraction;
} exponential;

EQ_INLINE exponential split_exp(vfloat x) {
    const vfloat shifted = x * LOG2_E + ROUNDER, power = shifted - ROUNDER;
    const vfloat r = x - power * LN2_HIGH - power * LN2_LOW;
    /* A minimax fit of (e^r - 1 - r) / r^2. */
    const vfloat tail = ((0.008312521f * r + 0.0418902968f) * r + 0.166671151f) * r + 0.499992305f;
    return (exponential){(vbits)shifted - eq_float_bits(ROUNDER), tail * (r * r) + r};
}

EQ_INLINE vfloat two_to(vbits power) {
    return (vfloat)((power + 127) << 23);
}

#ifndef HAVE_EXP2
/* 2^x for x up to 0. It is 0 below -126.5. */
EQ_INLINE vfloat exp2_negative(vfloat x) {
    x = vmax(splat(-127), x);
    const vfloat shifted = x + (ROUNDER + 127), f = x - (shifted - (ROUNDER + 127));
    const vfloat high = (0.00132647423f * f + 0.00967151798f) * f + 0.0555073376f;
    const vfloat fit = ((high * f + 0.24022242f) * f + 0.693146978f) * f + 1; /* minimax, of 2^f */
    return fit * (vfloat)((vbits)shifted << 23);
}

/* The same for any x. It is infinite above 127.5. */
EQ_INLINE vfloat exp2_quick(vfloat x) {
    return exp2_negative(vmin(splat(128), x));
}
#endif

/* e^x for x up to 0, with an error that is small beside 1 rather than beside the result. */
EQ_INLINE vfloat exp_quick(vfloat x) {
    return exp2_negative(x * LOG2_E);
}

EQ_INLINE vfloat vexp(vfloat x) {
    const exponential e = split_exp(vmin(splat(89), vmax(splat(-104), x)));
    const vbits half = (vbits)((vint)e.power >> 1);
    return (1 + e.fraction) * two_to(half) * two_to(e.power - half);
}

/* x * sigmoid(slope * z). */
EQ_INLINE vfloat times_sigmoid(vfloat x, float slope, vfloat z) {
    return x / (1 + exp2_quick(z * (-LOG2_E * slope)));
}

EQ_INLINE vfloat vtanh(vfloat x) {
    const exponential e = split_exp(vmin(splat(20), 2 * vabs(x)));
    const vfloat scale = two_to(e.power), less_one = scale * e.fraction + (scale - 1);
    return (vfloat)((vbits)(less_one / (less_one + 2)) | ((vbits)x & ~EQ_FLOAT_ABS_MASK));
}

/* ln(1 + u) for u from -0.3 to 1, by the series of atanh. */
EQ_INLINE vfloat log_one_plus(vfloat u) {
    const vfloat s = u / (2 + u), t = s * s;
    const vfloat high = (2.f / 13 * t + 2.f / 11) * t + 2.f / 9;
    return ((((high * t + 2.f / 7) * t + 2.f / 5) * t + 2.f / 3) * t + 2) * s;
}

EQ_INLINE vfloat vlog(vfloat x) {
    const vint subnormal = x < FLT_MIN;
    const vbits bits = (vbits)choose(subnormal, x * 0x1p24f, x);
    const vint power = (vint)(bits - eq_float_bits(0.707106781f)) >> 23;
    const vfloat mantissa = (vfloat)(bits - ((vbits)power << 23));
    const vfloat exponent = __builtin_convertvector(power - (subnormal & 24), vfloat);
    const vfloat y = exponent * 0.693147181f + log_one_plus(mantissa - 1);
    const vfloat outside = choose(x == 0, splat(-INFINITE), splat(__builtin_nanf("")));
    return choose(x > 0, choose(x < INFINITE, y, x), outside);
}

/* The share of a standard normal distribution that lies below x. */
EQ_INLINE vfloat normal_below(vfloat x) {
    const vfloat t = 1 / (1 + 0.25f * vabs(x));
    /* A minimax fit of the tail over t * e^(-x^2 / 2). */
    const vfloat high = ((-0.0946686427f * t + 0.355422014f) * t - 0.292440766f) * t + 0.305641115f;
    const vfloat fit = ((high * t + 0.0118951113f) * t + 0.11571769f) * t + 0.0984334656f;
    const vfloat tail = fit * t * exp_quick(-0.5f * x * x);
    return choose(x < 0, tail, 1 - tail);
}

/* For angles from -0.5 to 0.5 turns. */
EQ_INLINE void sine_cosine(vfloat turns, vfloat *sine, vfloat *cosine) {
    const vfloat shifted = 4 * turns + ROUNDER;
    const vbits quarters = (vbits)shifted;
    const vfloat r = (turns - 0.25f * (shifted - ROUNDER)) * (float)(2 * EQ_PI), t = r * r;
    const vfloat s = r + r * t * (((1.f / 362880 * t - 1.f / 5040) * t + 1.f / 120) * t - 1.f / 6);
    const vfloat c = 1 + t * (((1.f / 40320 * t - 1.f / 720) * t + 1.f / 24) * t - 0.5f);
    const vint odd = (quarters & 1) != 0;
    *sine = (vfloat)((vbits)choose(odd, c, s) ^ (quarters & 2) << 30);
    *cosine = (vfloat)((vbits)choose(odd, s, c) ^ ((quarters + 1) & 2) << 30);
}
