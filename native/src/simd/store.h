/* eq_store_sums for a row of vectors. The including file supplies a vector layer. */
#include "core/path.h"

EQ_INLINE void store_row(const eq_product *p, size_t row, const vfloat *sums) {
    float partial[EQ_PANEL];
    const bool whole = p->width == EQ_PANEL;
    float *y = whole ? p->args.y + row * p->args.y_stride : partial;
    const float *addend =
        whole && p->args.addend ? p->args.addend + row * p->args.addend_stride : NULL;
    EQ_UNROLL
    for (int i = 0; i < EQ_PANEL; i += LANES) {
        const vfloat sum = sums[i / LANES];
        vfloat_store(y + i, addend ? vfloat_add(sum, vfloat_load(addend + i)) : sum);
    }
    if (!whole) eq_store_sums(p, row, partial);
}
