/* The quantized matmul for fixed-width vectors, written once.
 *
 * Each step of a panel is widened into tiles: a byte per code and a float per scale. Ten formats
 * become four kinds of tile (groups of 16 or 32, with or without offsets). The tiles stay in
 * registers while every row of activations passes by, so widening is paid once per batch.
 *
 * The including file supplies a vector layer (see x86/avx2.h), and:
 *   TILES, ROWS     how many tiles and rows of activations its micro-kernel takes at once
 *   dot_group       the micro-kernel: the integer dot products of one group */
#include "core/kernels.h"

enum { PANEL_TILES = EQ_PANEL / LANES };

/* LANES rows of weights by one step. */
typedef struct {
    vint codes[EQ_QUADS];
    vfloat scale[2], offset[2];
} tile;

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]);

EQ_INLINE vint widen_quad(const eq_format *f, eq_step step, int quad, int lane) {
    const int low = f->low.bits, high = f->high.bits;
    const vint words = vint_load(step.low + eq_quad_word(low, quad) + lane);
    const vint codes = vint_field(words, eq_quad_shift(low, quad), low, 0);
    if (!high) return codes;
    const vint high_words = vint_load(step.high + eq_quad_word(high, quad) + lane);
    return vint_or(codes, vint_field(high_words, eq_quad_shift(high, quad), high, low));
}

EQ_INLINE void widen_scales(const eq_format *f, eq_step step, int lane, tile *t) {
    const vfloat d = vfloat_load_half(eq_step_d(step) + lane);
    const vfloat dmin = eq_has_offset(f) ? vfloat_load_half(eq_step_dmin(step) + lane) : d;
    EQ_UNROLL
    for (int g = 0; g < eq_step_groups(f); g++) {
        t->scale[g] = d;
        t->offset[g] = dmin;
        if (f->scales == EQ_SCALES_NONE) continue;
        vint scales = vint_load_bytes(step.header + eq_header_scales(f, step.group + g) + lane);
        vint mins = vint_load_bytes(step.header + eq_header_mins(f, step.group + g) + lane);
        if (f->scales == EQ_SCALES_NIBBLES) {
            scales = vint_nibble(scales, 0);
            mins = vint_nibble(mins, 4);
        }
        t->scale[g] = vfloat_mul(d, vfloat_from_int(scales));
        t->offset[g] = vfloat_mul(dmin, vfloat_from_int(mins));
    }
}

EQ_INLINE void widen(const eq_format *f, eq_step step, int first_tile, tile *tiles) {
    EQ_UNROLL
    for (int t = 0; t < TILES; t++) {
        const int lane = (first_tile + t) * LANES;
        EQ_UNROLL
        for (int quad = 0; quad < EQ_QUADS; quad++)
            tiles[t].codes[quad] = widen_quad(f, step, quad, lane);
        widen_scales(f, step, lane, &tiles[t]);
    }
}

/* A tile holds a K-quant's offsets as stored, without their minus sign. */
EQ_INLINE vfloat add_offset(const eq_format *f, vfloat sum, vfloat offset, vfloat activations) {
    return f->scales == EQ_SCALES_NONE ? vfloat_add_product(sum, offset, activations)
                                       : vfloat_sub_product(sum, offset, activations);
}

/* Adds the tiles' products with `rows` rows to sums[row * PANEL_TILES + tile]. */
EQ_INLINE void accumulate(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                          vfloat *sums) {
    vfloat scaled[ROWS][TILES];
    EQ_UNROLL
    for (int g = 0; g < eq_step_groups(f); g++) {
        vint dots[ROWS][TILES];
        dot_group(f, tiles, a, rows, g, dots);
        EQ_UNROLL
        for (int r = 0; r < rows; r++) {
            EQ_UNROLL
            for (int t = 0; t < TILES; t++) {
                const vfloat dot = vfloat_from_int(dots[r][t]);
                scaled[r][t] = g ? vfloat_add_product(scaled[r][t], dot, tiles[t].scale[g])
                                 : vfloat_mul(dot, tiles[t].scale[g]);
            }
        }
    }
    EQ_UNROLL
    for (int r = 0; r < rows; r++) {
        EQ_UNROLL
        for (int t = 0; t < TILES; t++) {
            vfloat sum = sums[r * PANEL_TILES + t];
            sum = vfloat_add_product(sum, scaled[r][t], vfloat_splat(a[r].scale));
            EQ_UNROLL
            for (int g = 0; g < eq_has_offset(f) * eq_step_groups(f); g++)
                sum = add_offset(f, sum, tiles[t].offset[g], vfloat_splat(a[r].sum[g]));
            sums[r * PANEL_TILES + t] = sum;
        }
    }
}

/* Panels follow one another in memory, so this also runs ahead into the next. */
EQ_INLINE void prefetch_ahead(const eq_format *f, eq_step step) {
    enum { CODE_BYTES_AHEAD = 8192, HEADER_BYTES_AHEAD = 2048 };
    const size_t header_share = eq_header_bytes(f) / (f->block / EQ_STEP);
    const uintptr_t header = (uintptr_t)step.header + step.group / eq_step_groups(f) * header_share;
    EQ_UNROLL
    for (size_t i = 0; i < eq_step_words(f) * sizeof(uint32_t); i += EQ_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)step.low + CODE_BYTES_AHEAD + i));
    EQ_UNROLL
    for (size_t i = 0; i < header_share; i += EQ_CACHE_LINE)
        __builtin_prefetch((const void *)(header + HEADER_BYTES_AHEAD + i));
}

/* One of the product's `rows` rows, with its sums in registers. */
EQ_INLINE void multiply_one_row(const eq_format *f, const eq_product *p, size_t row, size_t rows) {
    vfloat sums[PANEL_TILES];
    EQ_UNROLL
    for (int t = 0; t < PANEL_TILES; t++) sums[t] = vfloat_splat(0);
    for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++) {
        const eq_step step = eq_step_of(f, p->panel, s);
        prefetch_ahead(f, step);
        EQ_UNROLL
        for (int t = 0; t < PANEL_TILES; t += TILES) {
            tile tiles[TILES];
            widen(f, step, t, tiles);
            accumulate(f, tiles, p->activations + s * rows + row, 1, sums + t);
        }
    }
    store_row(p, row, sums);
}
