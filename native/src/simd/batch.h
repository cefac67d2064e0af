/* Multiplies a batch, ROWS rows at a time, with the sums in the first-level cache. */
#include "core/kernels.h"

/* A path may take fewer rows at a time for some formats. */
#ifndef ROWS_FOR
#define ROWS_FOR(format) ROWS
#endif

EQ_INLINE void multiply_rows(const eq_format *f, const eq_product *p) {
    const size_t rows = p->args.rows, together = ROWS_FOR(f);
    const int used_tiles = TILES * LANES == EQ_PANEL ? TILES : (int)eq_ceil_div(p->width, LANES);
    vfloat sums[EQ_BATCH * PANEL_TILES];
    __builtin_memset(sums, 0, rows * EQ_PANEL * sizeof(float));
    for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++) {
        const eq_step step = eq_step_of(f, p->panel, s);
        prefetch_ahead(f, step);
        for (int t = 0; t < used_tiles; t += TILES) {
            const eq_activations *a = p->activations + s * rows;
            vfloat *out = sums + t;
            tile tiles[TILES];
            widen(f, step, t, tiles);
            size_t left = rows;
            for (; left >= together; left -= together, a += together, out += together * PANEL_TILES)
                accumulate(f, tiles, a, (int)together, out);
            for (; left; left--, a++, out += PANEL_TILES) accumulate(f, tiles, a, 1, out);
        }
    }
    const eq_product copy = *p; /* which, unlike *p, no store to y can change */
    for (size_t row = 0; row < rows; row++) store_row(&copy, row, sums + row * PANEL_TILES);
}

EQ_INLINE void multiply_quantized(const eq_format *f, const eq_product *p) {
    if (p->args.rows == 1)
        multiply_one_row(f, p, 0, 1);
    else
        multiply_rows(f, p);
}
