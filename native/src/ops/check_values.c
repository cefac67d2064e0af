/* The checks of parameters and indices. */
#include "ops/signature.h"

typedef enum { FINITE, NOT_NEGATIVE, POSITIVE } bound;

static eq_status check_number(const char *name, float value, bound least, eq_error *error) {
    static const char *const words[] = {"finite", "finite and not negative", "finite and positive"};
    if (__builtin_isfinite(value) &&
        (least == FINITE || value > 0 || (least == NOT_NEGATIVE && value == 0)))
        return EQ_OK;
    return eq_fail(error, EQ_ERROR_ARGUMENT, "%s is %g; it must be %s", name, (double)value,
                   words[least]);
}

static eq_status check_map(const eq_op *op, eq_error *error) {
    const eq_map_params *p = &op->params.map;
    if (p->function >= (op->kind == EQ_OP_GLU ? EQ_FUNCTIONS : EQ_FN_SWIGLU_OAI))
        return eq_fail(error, EQ_ERROR_ARGUMENT, "there is no function %u", (unsigned)p->function);
    if (p->function != EQ_FN_SWIGLU_OAI) return EQ_OK;
    EQ_TRY(check_number("alpha", p->alpha, FINITE, error));
    return check_number("limit", p->beta, NOT_NEGATIVE, error);
}

static eq_status check_rope(const eq_rope_params *p, int64_t channels, eq_error *error) {
    if (p->dims % 2 || p->dims > channels)
        return eq_fail(error, EQ_ERROR_SHAPE, "dims is %u; it must be even and at most %lld",
                       (unsigned)p->dims, (long long)channels);
    EQ_TRY(check_number("base", p->base, POSITIVE, error));
    EQ_TRY(check_number("freq_scale", p->freq_scale, POSITIVE, error));
    EQ_TRY(check_number("attn_factor", p->attn_factor, FINITE, error));
    EQ_TRY(check_number("ext_factor", p->ext_factor, FINITE, error));
    if (p->ext_factor == 0) return EQ_OK;
    EQ_TRY(check_number("base - 1", p->base - 1, POSITIVE, error));
    EQ_TRY(check_number("beta_fast", p->beta_fast, POSITIVE, error));
    EQ_TRY(check_number("beta_slow", p->beta_slow, POSITIVE, error));
    return check_number("original_context", (float)p->original_context, POSITIVE, error);
}

eq_status eq_check_params(const eq_op *op, eq_error *error) {
    const eq_op_params *p = &op->params;
    switch (op->kind) {
    case EQ_OP_UNARY:
    case EQ_OP_GLU:
        return check_map(op, error);
    case EQ_OP_RMS_NORM:
    case EQ_OP_L2_NORM:
    case EQ_OP_LAYER_NORM:
        return check_number("eps", p->eps, NOT_NEGATIVE, error);
    case EQ_OP_SOFTMAX:
    case EQ_OP_ATTENTION:
        EQ_TRY(check_number("scale", p->softmax.scale, FINITE, error));
        EQ_TRY(check_number("max_bias", p->softmax.max_bias, FINITE, error));
        return check_number("softcap", p->softmax.softcap, FINITE, error);
    case EQ_OP_ROPE:
        return check_rope(&p->rope, op->in[0].size[0], error);
    case EQ_OP_CONCAT:
        if (p->dimension < EQ_DIMS) return EQ_OK;
        return eq_fail(error, EQ_ERROR_ARGUMENT, "there is no dimension %u",
                       (unsigned)p->dimension);
    default:
        return EQ_OK;
    }
}

static eq_status check_range(const eq_op *op, int input, int64_t lowest, int64_t rows,
                             eq_error *error) {
    const eq_view *ids = &op->in[input];
    if (!ids->type || !eq_item_count(ids)) return EQ_OK;
    for (int64_t i2 = 0; i2 < ids->size[2]; i2++)
        for (int64_t i1 = 0; i1 < ids->size[1]; i1++)
            for (int64_t i0 = 0; i0 < ids->size[0]; i0++) {
                const int64_t id = eq_read_index(ids, i0, i1, i2);
                if (id < lowest || id >= rows)
                    return eq_fail(error, EQ_ERROR_INDEX, "%s holds %lld, but there are %lld rows",
                                   eq_signatures[op->kind].in[input].name, (long long)id,
                                   (long long)rows);
            }
    return EQ_OK;
}

eq_status eq_check_indices(const eq_op *op, eq_error *error) {
    switch (op->kind) {
    case EQ_OP_ATTENTION:
        return check_range(op, 5, 0, op->in[1].size[1], error);
    case EQ_OP_ADD_ID:
        return check_range(op, 2, -1, op->in[1].size[1], error);
    case EQ_OP_GET_ROWS:
        return check_range(op, 1, 0, op->in[0].size[1], error);
    case EQ_OP_SET_ROWS:
        return check_range(op, 1, 0, op->out[0].size[1], error);
    default:
        return EQ_OK;
    }
}
