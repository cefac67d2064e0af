/* Conversion and transposition. Both are exact, and take any bit pattern. */
#include "hexagon/dsp/kernels/kernels.h"

enum { HALVES = EQ_VECTOR / 2 }; /* the bytes of 32 */

__attribute__((noinline)) void eq_fill_vectors(vec *to, const vec *from, uint32_t vectors) {
    for (uint32_t i = 0; i < vectors; i++) to[i] = from ? from[i] : splat(0);
}

__attribute__((noinline)) const vec *eq_as_floats(uint32_t type, const void *row, uint32_t vectors,
                                                  vec *spare) {
    if (!row || type == EQ_VIEW_F32) return row;
    for (uint32_t i = 0; i < vectors; i++) {
        const vec bits = widen_halves(load_unaligned((const uint8_t *)row + i * HALVES));
        spare[i] = type == EQ_VIEW_F16 ? f_from_half(bits) : shift_left(bits, 16);
    }
    return spare;
}

EQ_INLINE vec half_magnitude(vec magnitude) {
    const vec subnormal = f_below(magnitude, 0x1p-14f), finite = f_below(magnitude, 65520.0f);
    const vec shift = 126 - (magnitude >> 23);
    const vec digits = choose(subnormal, (magnitude & 0x7FFFFF) | 0x800000,
                              finite & (magnitude - ((127 - 15) << 23)));
    const vec bits = choose(subnormal, choose(shift > 25, splat(25), shift), splat(13));
    return choose(finite, round_off(digits, bits), splat(0x7C00));
}

EQ_LEAF void narrow(uint32_t type, const vec *from, uint32_t vectors, uint8_t *to) {
    for (uint32_t i = 0; i < vectors; i++) {
        const vec magnitude = f_abs(from[i]), nan = magnitude > (int32_t)EQ_FLOAT_INFINITY_BITS;
        const vec bits = type == EQ_VIEW_F16 ? choose(nan, splat(0x7E00), half_magnitude(magnitude))
                                             : choose(nan, magnitude >> 16 | 0x40,
                                                      round_off(~nan & magnitude, splat(16)));
        *(unaligned_vec *)(to + i * HALVES) =
            narrow_to_halves(bits | shift_right(f_sign(from[i]), 16));
    }
}

void eq_kernel_convert(const eq_tile *t) {
    const uint32_t to = t->job->streams[0].type, from = t->job->streams[1].type;
    const uint32_t vectors = vectors_for(t->extent[0]);
    for (uint32_t row = 0; row < t->extent[1]; row++) {
        void *y = row_of(t, 0, row);
        const vec *x =
            eq_as_floats(from, row_of(t, 1, row), vectors, to == EQ_VIEW_F32 ? y : t->scratch);
        if (to != EQ_VIEW_F32)
            narrow(to, x, vectors, y);
        else if (x != y)
            eq_fill_vectors(y, x, vectors);
    }
}

/* Five perfect shuffles swap the five bits of the row with those of the column. */
EQ_LEAF const vec *shuffle(vec *from, vec *to) {
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < EQ_LANES / 2; i++) zip(from[i], from[i + EQ_LANES / 2], to + 2 * i);
        vec *const shuffled = to;
        to = from;
        from = shuffled;
    }
    return from;
}

const vec *eq_transpose_block(uint32_t type, const uint8_t *from, uint32_t pitch, uint32_t rows,
                              vec *scratch) {
    for (uint32_t row = 0; row < EQ_LANES; row++) {
        const vec *x = eq_as_floats(type, row < rows ? from + row * pitch : NULL, 1, scratch + row);
        if (x != scratch + row) eq_fill_vectors(scratch + row, x, 1);
    }
    return shuffle(scratch, scratch + EQ_LANES);
}

void eq_transpose_rows(uint32_t type, const uint8_t *from, uint32_t pitch, uint32_t rows,
                       uint32_t columns, vec *to, vec *scratch) {
    const uint32_t item = type == EQ_VIEW_F32 ? 4 : 2;
    for (uint32_t at = 0; at < columns; at += EQ_LANES)
        eq_fill_vectors(to + at, eq_transpose_block(type, from + at * item, pitch, rows, scratch),
                        eq_min(EQ_LANES, columns - at));
}

/* x has a row for each item of dimension 0, and y for each of dimension 1. */
void eq_kernel_transpose(const eq_tile *t) {
    const eq_stream *x = &t->job->streams[1];
    const uint32_t item = x->type == EQ_VIEW_F32 ? 4 : 2, to = t->job->streams[0].type;
    for (uint32_t row = 0; row < t->extent[0]; row += EQ_LANES)
        for (uint32_t column = 0; column < t->extent[1]; column += EQ_LANES) {
            const vec *block =
                eq_transpose_block(x->type, (uint8_t *)row_of(t, 1, row) + column * item, x->pitch,
                                   t->extent[0] - row, t->scratch);
            for (uint32_t i = 0; i < eq_min(EQ_LANES, t->extent[1] - column); i++) {
                uint8_t *y = row_of(t, 0, column + i);
                if (to == EQ_VIEW_F32)
                    eq_fill_vectors((vec *)y + row / EQ_LANES, block + i, 1);
                else
                    narrow(to, block + i, 1, y + 2 * row);
            }
        }
}
