/* Builds a case twice from one seed, runs both and compares them. */
#include "core/error.h"
#include "core/shape.h"
#include "os/os.h"
#include "tools/op_cases.h"
#include "tools/sample.h"

enum { GAP = 3, MOST_ARRAYS = EQ_INPUTS + EQ_OUTPUTS + 2 };

typedef struct {
    eq_op ops[2];
    size_t op_count, array_count;
    eq_view arrays[MOST_ARRAYS]; /* each allocation as one row, with its gaps */
    eq_tensor *weights;
    uint32_t seed;
} instance;

static float sample(instance *t, eq_fill fill) {
    float value;
    eq_sample_floats(&t->seed, &value, 1);
    if (fill == EQ_FILL_MASK && eq_random(&t->seed) % 4 == 0) return -__builtin_inff();
    if (fill == EQ_FILL_WIDE) return 8 * value;
    return fill == EQ_FILL_POSITIVE ? value + 1.5f : fill == EQ_FILL_NEGATIVE ? value - 1 : value;
}

static eq_status make_weights(instance *t, eq_case_operand spec, eq_view *v, eq_error *error) {
    const eq_format *f = eq_format_of((eq_type)spec.limit);
    const size_t size = spec.size[1] * eq_row_bytes(f, spec.size[0]);
    uint8_t *blocks = eq_os_allocate(size);
    if (!blocks) return eq_fail(error, EQ_ERROR_MEMORY, "no memory for the test data");
    eq_sample_blocks(&t->seed, f, -1, blocks, size);
    const eq_status status =
        eq_tensor_create(f->type, blocks, size, spec.size[1], spec.size[0], 1, &t->weights, error);
    eq_os_free(blocks);
    *v = eq_weights_view(t->weights);
    return status;
}

static eq_status make_view(instance *t, eq_case_operand spec, eq_view *v, eq_error *error) {
    if (!spec.type) return EQ_OK;
    if (spec.type == EQ_VIEW_WEIGHTS) return make_weights(t, spec, v, error);
    const int64_t item = eq_item_size(spec.type), gap = spec.dense ? 0 : GAP;
    int64_t count = 1;
    *v = (eq_view){.type = spec.type};
    for (int i = 0; i < EQ_DIMS; i++) {
        const int d = spec.transposed && i < 2 ? 1 - i : i;
        v->size[d] = spec.size[d] ? spec.size[d] : 1;
        v->stride[d] = count * item;
        count = count * v->size[d] + (i ? 0 : gap);
    }
    count -= gap; /* so that a sanitizer sees an access past the last row */
    v->data = eq_os_allocate((size_t)(count * item));
    if (!v->data) return eq_fail(error, EQ_ERROR_MEMORY, "no memory for the test data");
    t->arrays[t->array_count++] = eq_dense_view(spec.type, v->data, count, 1, 1, 1);
    const int lowest = spec.fill == EQ_FILL_NEGATIVE ? -1 : 0;
    for (int64_t i = 0; i < count; i++) {
        if (spec.type == EQ_VIEW_I32)
            ((int32_t *)v->data)[i] = lowest + (int)eq_random(&t->seed) % (spec.limit - lowest);
        else
            eq_write_float(spec.type, (char *)v->data + i * item, sample(t, spec.fill));
    }
    return EQ_OK;
}

static eq_status build(instance *t, const eq_op_case *c, eq_error *error) {
    eq_op *op = &t->ops[0], *sequel = &t->ops[1];
    *op = (eq_op){.kind = c->kind, .params = c->params};
    t->op_count = c->sequel ? 2 : 1;
    for (int i = 0; i < EQ_INPUTS; i++) EQ_TRY(make_view(t, c->in[i], &op->in[i], error));
    if (c->in_place)
        op->out[0] = op->in[0];
    else
        EQ_TRY(make_view(t, c->out[0].type ? c->out[0] : c->in[0], &op->out[0], error));
    EQ_TRY(make_view(t, c->out[1], &op->out[1], error));
    if (!c->sequel) return EQ_OK;

    eq_view *temporary = &op->out[c->sequel == EQ_THEN_COPY];
    t->arrays[t->array_count - 1].temporary = temporary->temporary = true;
    if (c->sequel == EQ_THEN_COPY) {
        *sequel = (eq_op){.kind = EQ_OP_COPY, .out = {op->in[5]}, .in = {*temporary}};
        return EQ_OK;
    }
    *sequel = (eq_op){.kind = EQ_OP_ADD, .in = {[1] = *temporary}};
    EQ_TRY(make_view(t, c->out[0], &sequel->in[0], error));
    return make_view(t, c->out[0], &sequel->out[0], error);
}

static void release(instance *t) {
    for (size_t i = 0; i < t->array_count; i++) eq_os_free(t->arrays[i].data);
    eq_tensor_free(t->weights);
}

static float value_at(const eq_view *array, int64_t i) {
    return eq_read_float(array->type, (const char *)array->data + i * array->stride[0]);
}

static eq_status compare(const eq_view *expected, const eq_view *actual, eq_error *error) {
    if (expected->temporary || expected->type == EQ_VIEW_I32 ||
        !__builtin_memcmp(expected->data, actual->data, (size_t)expected->stride[1]))
        return EQ_OK;
    float total = 0;
    for (int64_t i = 0; i < expected->size[0]; i++) total += __builtin_fabsf(value_at(expected, i));
    const float typical = __builtin_isfinite(total) ? total / (float)expected->size[0] : 0;
    for (int64_t i = 0; i < expected->size[0]; i++) {
        const float right = value_at(expected, i), found = value_at(actual, i);
        const float tolerance = 1e-4f * (__builtin_fabsf(right) + typical);
        if (found != right && !(__builtin_fabsf(found - right) <= tolerance))
            return eq_fail(error, EQ_ERROR_VALUE, "item %lld is %g, not %g", (long long)i,
                           (double)found, (double)right);
    }
    return EQ_OK;
}

static eq_status run_both(const eq_executor *executor, const instance *expected,
                          const instance *actual, eq_list *list, eq_error *error) {
    if (eq_list_op(list, 1)) return eq_fail(error, EQ_ERROR_VALUE, "the operators were not fused");
    for (size_t i = 0; i < expected->op_count; i++)
        EQ_TRY(eq_run_on_cpu(&eq_backend_reference, &expected->ops[i], 1, error));
    EQ_TRY(eq_list_run_on(executor, list, error));
    for (size_t i = 0; i < expected->array_count; i++)
        EQ_TRY(compare(&expected->arrays[i], &actual->arrays[i], error));
    return EQ_OK;
}

eq_status eq_check_op_case(const eq_executor *executor, const eq_op_case *c, const char **ran_on,
                           eq_error *error) {
    instance expected = {.seed = c->kind}, actual = expected;
    eq_list *list = NULL;
    eq_status status = build(&expected, c, error);
    if (status == EQ_OK) status = build(&actual, c, error);
    if (status == EQ_OK) status = eq_list_create(actual.ops, actual.op_count, &list, error);
    if (status == EQ_OK) status = run_both(executor, &expected, &actual, list, error);
    if (ran_on) *ran_on = eq_list_ran_on(list, 0);
    eq_list_free(list);
    release(&expected);
    release(&actual);
    return status;
}
