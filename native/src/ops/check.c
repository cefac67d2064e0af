/* The checks that every operator shares: types, pointers, strides and overlap. */
#include "ops/signature.h"

/* No size, count or distance in bytes passes this, so sums and small multiples cannot overflow. */
#define LIMIT ((int64_t)(sizeof(void *) > 4 ? 1LL << 48 : 1LL << 30))

static const char *const type_names[EQ_VIEW_TYPES] = {"missing", "float32", "float16", "bfloat16",
                                                      "float64", "int32",   "int64",   "weights"};

static int64_t distance(int64_t stride) {
    return stride < 0 ? -stride : stride;
}

static eq_status check_type(eq_operand operand, uint32_t type, eq_error *error) {
    if (type < EQ_VIEW_TYPES && operand.types >> type & 1) return EQ_OK;
    eq_fail(error, EQ_ERROR_TYPE, "%s is %s; it can be:", operand.name,
            type < EQ_VIEW_TYPES ? type_names[type] : "of an unknown type");
    for (int allowed = EQ_VIEW_F32; allowed < EQ_VIEW_TYPES; allowed++)
        if (operand.types >> allowed & 1) eq_append_word(error, type_names[allowed]);
    return EQ_ERROR_TYPE;
}

static eq_status check_weights(const char *name, const eq_view *v, eq_error *error) {
    EQ_TRY(eq_check_pointer(name, v->weights, 1, 1, error));
    const eq_view expected = eq_weights_view(v->weights);
    for (int d = 0; d < EQ_DIMS; d++)
        if (v->size[d] != expected.size[d] || v->stride[d])
            return eq_fail(error, EQ_ERROR_SHAPE, "%s is not as eq_weights_view makes it", name);
    return EQ_OK;
}

static eq_status check_view(eq_operand operand, const eq_view *v, bool any_stride,
                            eq_error *error) {
    const char *name = operand.name;
    EQ_TRY(check_type(operand, v->type, error));
    if (!v->type) return EQ_OK;
    if (v->type == EQ_VIEW_WEIGHTS) return check_weights(name, v, error);
    const int64_t item = eq_item_size(v->type);
    int64_t count = 1, reach;
    for (int d = 0; d < EQ_DIMS; d++) {
        const int64_t size = v->size[d], stride = v->stride[d];
        if (size < 0) return eq_fail(error, EQ_ERROR_SHAPE, "%s has a negative size", name);
        if (__builtin_mul_overflow(count, size ? size : 1, &count) || count > LIMIT)
            return eq_fail(error, EQ_ERROR_SHAPE, "%s is too large", name);
        if (stride < -LIMIT || stride > LIMIT ||
            __builtin_mul_overflow(size, distance(stride), &reach) || reach > LIMIT)
            return eq_fail(error, EQ_ERROR_ARGUMENT, "%s has a stride that is too large: %lld",
                           name, (long long)stride);
        if (size > 1 && stride & (item - 1))
            return eq_fail(error, EQ_ERROR_ARGUMENT,
                           "%s has a stride of %lld bytes, which is no multiple of %d", name,
                           (long long)stride, (int)item);
    }
    if (!eq_item_count(v)) return EQ_OK;
    if (!any_stride && v->type < EQ_VIEW_I32 && !eq_rows_are_dense(v))
        return eq_fail(error, EQ_ERROR_ARGUMENT,
                       "the items of %s's rows have a stride of %lld bytes, not %d; copy it first",
                       name, (long long)v->stride[0], (int)item);
    return eq_check_pointer(name, v->data, 1, (size_t)item, error);
}

/* Each dimension must step over all the dimensions that have smaller strides. */
static bool overlaps_itself(const eq_view *v) {
    if (!eq_item_count(v)) return false;
    for (int d = 0; d < EQ_DIMS; d++) {
        int64_t inner = eq_item_size(v->type);
        for (int other = 0; other < EQ_DIMS; other++)
            if (other != d && distance(v->stride[other]) <= distance(v->stride[d]))
                inner += (v->size[other] - 1) * distance(v->stride[other]);
        if (v->size[d] > 1 && distance(v->stride[d]) < inner) return true;
    }
    return false;
}

static eq_status check_output(const eq_op *op, int slot, const char *name, eq_error *error) {
    const eq_view *out = &op->out[slot];
    if (overlaps_itself(out))
        return eq_fail(error, EQ_ERROR_ARGUMENT, "the strides of %s make it overlap itself", name);
    if (slot && eq_views_overlap(out, &op->out[0]))
        return eq_fail(error, EQ_ERROR_ARGUMENT, "%s overlaps out", name);
    for (int i = 0; i < EQ_INPUTS; i++) {
        if (!eq_views_overlap(out, &op->in[i])) continue;
        const eq_operand input = eq_signatures[op->kind].in[i];
        /* The second output is delta net's states, and its last input the state. */
        const bool in_place = slot ? i == EQ_INPUTS - 1 : input.in_place;
        if (!in_place || !eq_views_match(out, &op->in[i], slot ? 3 : EQ_DIMS))
            return eq_fail(error, EQ_ERROR_ARGUMENT, "%s overlaps %s%s", name, input.name,
                           in_place ? " without being the same array" : "");
    }
    return EQ_OK;
}

eq_status eq_check_op(const eq_op *op, eq_error *error) {
    if (op->kind >= EQ_OP_KINDS)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "there is no kind %u", (unsigned)op->kind);
    const eq_signature *signature = &eq_signatures[op->kind];
    const bool any_stride = op->kind == EQ_OP_COPY;
    const int outputs = op->kind == EQ_OP_DELTA_NET ? 2 : 1;
    static const char *const output_names[] = {"out", "states"};
    for (int i = 0; i < EQ_INPUTS; i++) {
        if (signature->in[i].name)
            EQ_TRY(check_view(signature->in[i], &op->in[i], any_stride, error));
        else if (op->in[i].type)
            return eq_fail(error, EQ_ERROR_ARGUMENT, "there is no input %d", i);
    }
    if (outputs == 1 && op->out[1].type)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "there is no second output");
    for (int i = 0; i < outputs; i++)
        EQ_TRY(check_view((eq_operand){output_names[i], signature->out_types, false}, &op->out[i],
                          any_stride, error));
    EQ_TRY(eq_check_params(op, error));
    EQ_TRY(eq_check_shapes(op, error));
    for (int i = 0; i < outputs; i++) EQ_TRY(check_output(op, i, output_names[i], error));
    return EQ_OK;
}

eq_status eq_blame(const eq_op *op, int64_t position, eq_status status, eq_error *error) {
    if (status == EQ_OK || !error) return status;
    const eq_error cause = *error;
    const char *name = op->kind < EQ_OP_KINDS ? eq_op_name(op->kind) : "unknown";
    if (position < 0) return eq_fail(error, status, "%s: %s", name, cause.message);
    return eq_fail(error, status, "operator %lld (%s): %s", (long long)position, name,
                   cause.message);
}

eq_status eq_op_check(const eq_op *op, eq_error *error) {
    EQ_TRY(eq_check_pointer("op", op, 1, 1, error));
    return eq_blame(op, -1, eq_check_op(op, error), error);
}
