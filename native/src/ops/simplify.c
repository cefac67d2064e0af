#include "ops/dispatch.h"

static bool continues(const eq_view *views, int count, int inner, int outer) {
    for (const eq_view *v = views; v < views + count; v++)
        if (v->stride[outer] != v->size[inner] * v->stride[inner]) return false;
    return true;
}

/* Dimensions of size 1 go last. */
static uint64_t rank(const eq_view *v, int d) {
    if (v->size[d] == 1) return UINT64_MAX;
    return (uint64_t)(v->stride[d] < 0 ? -v->stride[d] : v->stride[d]);
}

void eq_simplify(eq_view *views, int count, bool reorder) {
    for (int sorted = 1; reorder && sorted < EQ_DIMS; sorted++)
        for (int d = sorted; d && rank(views, d) < rank(views, d - 1); d--)
            for (int i = 0; i < count; i++) eq_swap_dimensions(&views[i], d, d - 1);
    for (int i = 0; views->size[0] == 1 && i < count; i++)
        views[i].stride[0] = eq_item_size(views[i].type);
    for (int kept = 0, d = 1; d < EQ_DIMS; d++) {
        if (views->size[d] == 1) continue;
        const bool joins = continues(views, count, kept, d);
        if (!joins) kept++;
        for (eq_view *v = views; kept != d && v < views + count; v++) {
            if (!joins) v->stride[kept] = v->stride[d];
            v->size[kept] *= v->size[d];
            v->size[d] = 1;
        }
    }
}
