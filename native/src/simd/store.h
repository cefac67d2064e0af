/* eq_store_sums for a row of vectors. The including file supplies a vector layer. */
#include "core/kernels.h"

EQ_INLINE void store_vectors(const vfloat *sums, const float *addend, float *y) {
    vfloat row[EQ_PANEL / LANES];
    EQ_UNROLL
    for (int i = 0; i < EQ_PANEL / LANES; i++)
        row[i] = addend ? vfloat_add(sums[i], vfloat_load(addend + i * LANES)) : sums[i];
    EQ_UNROLL
    for (int i = 0; i < EQ_PANEL / LANES; i++) vfloat_store(y + i * LANES, row[i]);
}

EQ_INLINE void store_row(const eq_product *p, size_t row, const vfloat *sums) {
    float *y = p->args.y + row * p->args.y_stride;
    if (p->width < EQ_PANEL) {
        float partial[EQ_PANEL];
        store_vectors(sums, NULL, partial);
        eq_store_sums(p, row, partial);
    } else if (p->args.addend) {
        store_vectors(sums, p->args.addend + row * p->args.addend_stride, y);
    } else {
        store_vectors(sums, NULL, y);
    }
}
