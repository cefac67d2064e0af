/* Each fusion builds one operator that does the work of two, and keeps it if it passes the usual
 * checks. Those refuse it where the new output would overwrite an input. */
#include "ops/run.h"
#include "ops/signature.h"

/* Turns a view into [columns, rows], if its rows are evenly spaced. */
static bool make_matrix(eq_view *v) {
    for (int d = 2; d < EQ_DIMS; d++) {
        if (v->size[d] == 1) continue;
        if (v->size[1] == 1)
            v->stride[1] = v->stride[d];
        else if (v->stride[d] != v->size[1] * v->stride[1])
            return false;
        v->size[1] *= v->size[d];
        v->size[d] = 1;
    }
    return true;
}

static bool absorb_add(eq_op *matmul, const eq_op *add) {
    const eq_view product = matmul->out[0];
    eq_view sum = add->out[0], a = add->in[0], b = add->in[1];
    if (matmul->in[2].type || !make_matrix(&sum) || !make_matrix(&a) || !make_matrix(&b))
        return false;
    const bool product_first = eq_views_match(&a, &product, EQ_DIMS);
    if (!product_first && !eq_views_match(&b, &product, EQ_DIMS)) return false;
    matmul->in[2] = product_first ? b : a;
    matmul->out[0] = sum;
    return !eq_views_overlap(&matmul->in[2], &product) &&
           (product.temporary || eq_views_match(&sum, &product, EQ_DIMS));
}

static bool absorb_copy(eq_op *delta_net, const eq_op *copy) {
    eq_view *states = &delta_net->out[1];
    const eq_view *from = &copy->in[0], *to = &copy->out[0];
    const bool all_written = states->size[3] == 1 || states->size[3] <= delta_net->out[0].size[2];
    if (!states->temporary || !all_written || from->data != states->data ||
        from->type != EQ_VIEW_F32 || to->type != EQ_VIEW_F32 ||
        eq_item_count(from) != eq_item_count(states) || !eq_is_dense(states) ||
        !eq_is_dense(from) || !eq_is_dense(to))
        return false;
    states->data = to->data;
    states->temporary = to->temporary;
    return true;
}

bool eq_fuse(eq_op *first, const eq_op *second) {
    const bool adds = first->kind == EQ_OP_MATMUL && second->kind == EQ_OP_ADD;
    const bool copies = first->kind == EQ_OP_DELTA_NET && second->kind == EQ_OP_COPY;
    if (!adds && !copies) return false;
    eq_op fused = *first;
    if (!(adds ? absorb_add : absorb_copy)(&fused, second) || eq_check_op(&fused, NULL) != EQ_OK)
        return false;
    *first = fused;
    return true;
}
