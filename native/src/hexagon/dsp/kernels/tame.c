/* qf32 has no infinities and no NaN. Rather than guard every step of every kernel, the loop looks
 * at what goes in and out, and hands anything wild back to the CPU. */
#include "hexagon/dsp/kernels/kernels.h"

/* A cube of the largest input still fits a float. */
#define LARGEST_INPUT 0x1p40f
#define LARGEST_OUTPUT 0x1p100f

typedef struct {
    uint32_t limit, allowed; /* the bits of an item, at the top of a word */
} bounds;

EQ_INLINE vec wild(vec items, bounds b) {
    return (f_abs(items) >= (int32_t)b.limit) & (items != (int32_t)b.allowed);
}

bool eq_rows_are_tame(const eq_stream *s, const uint8_t *rows, uint32_t count, uint32_t bytes) {
    const bool halves = s->type != EQ_VIEW_F32;
    const uint32_t infinity = s->type == EQ_VIEW_F16 ? 0x7C000000 : EQ_FLOAT_INFINITY_BITS;
    const uint32_t largest =
        eq_float_bits(s->flags & EQ_STREAM_OUTPUT ? LARGEST_OUTPUT : LARGEST_INPUT);
    const bounds b = {s->type == EQ_VIEW_F16 ? infinity : largest,
                      s->flags & EQ_STREAM_MASK ? infinity | 1u << 31 : 0};
    const uint32_t items = halves ? bytes / 2 : bytes / 4;
    vec found = {0};
    for (; count--; rows += s->pitch)
        for (uint32_t i = 0; i < vectors_for(items); i++) {
            const vec v = halves ? shift_left(widen_halves(load_unaligned(rows + i * 64)), 16)
                                 : ((const vec *)rows)[i];
            found |= wild(v, b) & lanes_within(i, items);
        }
    return !lane_of(i_largest(found & 1), 0);
}
