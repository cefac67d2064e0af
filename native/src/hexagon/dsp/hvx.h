/* The vector layer: 32 lanes of 32 bits. Integer arithmetic is the compiler's own; floats are held
 * as their bits, and computed on by the primitives of hvx_native.h or hvx_portable.h. */
#ifndef EQ_HVX_H
#define EQ_HVX_H

#include "core/half.h"
#include "hexagon/protocol.h"

/* VTCM is read as several types, so this code is compiled without strict aliasing. */
typedef int32_t vec __attribute__((vector_size(EQ_VECTOR)));
typedef uint32_t unsigned_vec __attribute__((vector_size(EQ_VECTOR)));
typedef vec unaligned_vec __attribute__((aligned(1)));

/* A call loses every vector register. So a loop that calls holds no vectors, and leaves them to
 * functions of this kind, which call nothing. */
#define EQ_LEAF static __attribute__((noinline))

#ifdef __HVX__
#include "hexagon/dsp/hvx_native.h"
#else
#include "hexagon/dsp/hvx_portable.h"
#endif

EQ_INLINE vec splat(int32_t value) {
    return (vec){0} + value;
}

EQ_INLINE vec f_splat(float value) {
    return splat((int32_t)eq_float_bits(value));
}

EQ_INLINE vec load_unaligned(const void *from) {
    return *(const unaligned_vec *)from;
}

EQ_INLINE vec shift_right(vec v, int bits) {
    return (vec)((unsigned_vec)v >> bits);
}

EQ_INLINE vec shift_left(vec v, int bits) {
    return (vec)((unsigned_vec)v << bits);
}

/* `where` is the result of a comparison. */
EQ_INLINE vec choose(vec where, vec then, vec otherwise) {
    return (where & then) | (~where & otherwise);
}

EQ_INLINE vec lane_numbers(void) {
    return (vec){0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
}

/* The lanes of a row's vector `index` that lie within its `count` items. */
EQ_INLINE vec lanes_within(uint32_t index, uint32_t count) {
    return lane_numbers() < splat((int32_t)(count - index * EQ_LANES));
}

EQ_INLINE uint32_t vectors_for(uint32_t items) {
    return (items + EQ_LANES - 1) / EQ_LANES;
}

EQ_INLINE vec f_abs(vec v) {
    return v & INT32_MAX;
}

EQ_INLINE vec f_sign(vec v) {
    return v & INT32_MIN;
}

EQ_INLINE vec f_negate(vec v) {
    return v ^ INT32_MIN;
}

EQ_INLINE vec i_max(vec a, vec b) {
    return choose(a > b, a, b);
}

/* Each of these leaves its result in every lane. */
#define EQ_DEFINE_REDUCTION(name, combine)                                                         \
    EQ_INLINE vec name(vec v) {                                                                    \
        EQ_UNROLL                                                                                  \
        for (int lanes = EQ_LANES / 2; lanes; lanes /= 2) v = combine(v, rotate(v, lanes));        \
        return v;                                                                                  \
    }
EQ_DEFINE_REDUCTION(f_total, f_add)
EQ_DEFINE_REDUCTION(f_largest, f_max)
EQ_DEFINE_REDUCTION(i_largest, i_max)

#endif
