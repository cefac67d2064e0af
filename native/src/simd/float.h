/* The F16, BF16 and F32 matmul for fixed-width vectors, written once. The including file supplies
 * a vector layer, with the shape of its register tile: FLOAT_ROWS by FLOAT_VECTORS. */
#include "core/kernels.h"

enum {
    ROW_VECTORS = EQ_PANEL / LANES,
    /* Columns summed before they join the total. Short runs keep rounding errors small. */
    FLOAT_RUN = 64,
    /* A lone row is summed in this many interleaved chains, so no addition waits for the last. */
    FLOAT_CHAINS = 4,
};

EQ_INLINE vfloat load_weights(const eq_format *f, eq_panel panel, size_t col, int vector) {
    const size_t at = col * EQ_PANEL + (size_t)vector * LANES;
    if (f->type == EQ_F32) return vfloat_load((const float *)panel.data + at);
    const uint16_t *bits = (const uint16_t *)panel.data + at;
    return f->type == EQ_F16 ? vfloat_load_half(bits) : vfloat_load_bfloat(bits);
}

/* What load_weights will want in the next run. */
EQ_INLINE void prefetch_weights(const eq_format *f, eq_panel panel, size_t col, int vector) {
    const size_t at = ((col + FLOAT_RUN) * EQ_PANEL + (size_t)vector * LANES) * f->bytes;
    EQ_UNROLL
    for (int i = 0; i < FLOAT_VECTORS * LANES * f->bytes; i += EQ_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)panel.data + at + i));
}

/* Adds columns start to end, for `rows` rows and FLOAT_VECTORS vectors from `first`, to `totals`.
 */
EQ_INLINE void add_run(const eq_format *f, const eq_product *p, size_t start, size_t end,
                       size_t row, int rows, int first, vfloat *totals) {
    const float *x = p->args.x + row * p->args.x_stride;
    vfloat sums[FLOAT_ROWS][FLOAT_VECTORS];
    EQ_UNROLL
    for (int i = 0; i < rows * FLOAT_VECTORS; i++)
        sums[i / FLOAT_VECTORS][i % FLOAT_VECTORS] = vfloat_splat(0);
    for (size_t col = start; col < end; col++) {
        vfloat weights[FLOAT_VECTORS];
        prefetch_weights(f, p->panel, col, first);
        EQ_UNROLL
        for (int v = 0; v < FLOAT_VECTORS; v++)
            weights[v] = load_weights(f, p->panel, col, first + v);
        EQ_UNROLL
        for (int r = 0; r < rows; r++) {
            const vfloat factor = vfloat_splat(x[r * p->args.x_stride + col]);
            EQ_UNROLL
            for (int v = 0; v < FLOAT_VECTORS; v++)
                sums[r][v] = vfloat_add_product(sums[r][v], weights[v], factor);
        }
    }
    EQ_UNROLL
    for (int i = 0; i < rows * FLOAT_VECTORS; i++) {
        const int r = i / FLOAT_VECTORS, v = i % FLOAT_VECTORS;
        vfloat *total = totals + (row + r) * ROW_VECTORS + first + v;
        *total = vfloat_add(*total, sums[r][v]);
    }
}

/* The same for all columns from `start` on, so that each row of x is read as one stream. */
EQ_INLINE void add_runs(const eq_format *f, const eq_product *p, size_t start, size_t row, int rows,
                        vfloat *totals) {
    for (; start < p->panel.cols; start += FLOAT_RUN)
        for (int v = 0; v < ROW_VECTORS; v += FLOAT_VECTORS)
            add_run(f, p, start, eq_min(start + FLOAT_RUN, p->panel.cols), row, rows, v, totals);
}

/* add_run for a lone row, over a multiple of FLOAT_CHAINS columns. */
EQ_INLINE void add_chained_run(const eq_format *f, const eq_product *p, size_t start, size_t end,
                               int first, vfloat *totals) {
    vfloat sums[FLOAT_CHAINS][FLOAT_VECTORS];
    EQ_UNROLL
    for (int i = 0; i < FLOAT_CHAINS * FLOAT_VECTORS; i++)
        sums[i / FLOAT_VECTORS][i % FLOAT_VECTORS] = vfloat_splat(0);
    for (size_t col = start; col < end; col += FLOAT_CHAINS) {
        EQ_UNROLL
        for (int i = 0; i < FLOAT_CHAINS * FLOAT_VECTORS; i++) {
            const int c = i / FLOAT_VECTORS, v = i % FLOAT_VECTORS;
            sums[c][v] =
                vfloat_add_product(sums[c][v], load_weights(f, p->panel, col + c, first + v),
                                   vfloat_splat(p->args.x[col + c]));
        }
    }
    EQ_UNROLL
    for (int v = 0; v < FLOAT_VECTORS; v++) {
        const vfloat sum =
            vfloat_add(vfloat_add(sums[0][v], sums[1][v]), vfloat_add(sums[2][v], sums[3][v]));
        totals[first + v] = vfloat_add(totals[first + v], sum);
    }
}

EQ_INLINE void multiply_float(const eq_format *f, const eq_product *p) {
    const size_t rows = p->args.rows, cols = p->panel.cols;
    const size_t chained = rows == 1 ? cols - cols % FLOAT_CHAINS : 0;
    vfloat totals[EQ_BATCH * ROW_VECTORS];
    __builtin_memset(totals, 0, rows * EQ_PANEL * sizeof(float));
    for (size_t start = 0; start < chained; start += FLOAT_CHAINS * FLOAT_RUN)
        for (int v = 0; v < ROW_VECTORS; v += FLOAT_VECTORS)
            add_chained_run(f, p, start, eq_min(start + FLOAT_CHAINS * FLOAT_RUN, chained), v,
                            totals);
    size_t row = 0;
    for (; row + FLOAT_ROWS <= rows; row += FLOAT_ROWS) add_runs(f, p, 0, row, FLOAT_ROWS, totals);
    for (; row + 2 <= rows; row += 2) add_runs(f, p, 0, row, 2, totals);
    if (row < rows) add_runs(f, p, chained, row, 1, totals);
    for (row = 0; row < rows; row++) store_row(p, row, totals + row * ROW_VECTORS);
}
