/* The shapes that each operator takes. Messages give them slowest dimension first, like NumPy. */
#include "ops/signature.h"

enum { OUT = -1, STATES = -2 };
/* The dimensions in which an operand may be any divisor of the size that is asked for. */
enum { EXACT = 0, REPEAT_0 = 1, REPEAT_1 = 2, REPEAT_2 = 4, REPEAT_3 = 8, REPEAT_ALL = 15 };

static eq_error describe(const int64_t size[EQ_DIMS]) {
    eq_error text = {"("};
    int d = EQ_DIMS - 1;
    while (d && size[d] == 1) d--;
    for (; d >= 0; d--) {
        const eq_error before = text;
        eq_fail(&text, EQ_OK, "%s%lld%s", before.message, (long long)size[d], d ? ", " : ")");
    }
    return text;
}

static eq_status expect(const eq_op *op, int operand, unsigned repeat, const int64_t size[EQ_DIMS],
                        eq_error *error) {
    const eq_view *v = operand < 0 ? &op->out[OUT - operand] : &op->in[operand];
    for (int d = 0; v->type && d < EQ_DIMS; d++) {
        const bool repeats = repeat >> d & 1;
        if (v->size[d] == size[d] || (repeats && v->size[d] && size[d] % v->size[d] == 0)) continue;
        const char *name = operand == OUT      ? "out"
                           : operand == STATES ? "states"
                                               : eq_signatures[op->kind].in[operand].name;
        return eq_fail(error, EQ_ERROR_SHAPE, "%s has the shape %s, %s %s", name,
                       describe(v->size).message, repeats ? "which does not divide" : "not",
                       describe(size).message);
    }
    return EQ_OK;
}

#define EXPECT(operand, repeat, ...)                                                               \
    EQ_TRY(expect(op, operand, repeat, (const int64_t[EQ_DIMS]){__VA_ARGS__}, error))

/* A mask has a row for each query, or one for all. */
static unsigned rows_of_mask(const eq_view *mask) {
    return mask->size[1] == 1 ? REPEAT_1 : EXACT;
}

static eq_status check_attention(const eq_op *op, eq_error *error) {
    const int64_t *q = op->in[0].size, *k = op->in[1].size, *v = op->in[2].size;
    EXPECT(1, REPEAT_2 | REPEAT_3, q[0], k[1], q[2], q[3]);
    EXPECT(2, EXACT, v[0], k[1], k[2], k[3]);
    EXPECT(3, rows_of_mask(&op->in[3]) | REPEAT_2 | REPEAT_3, k[1], q[1], q[2], q[3]);
    EXPECT(4, EXACT, q[2], 1, 1, 1);
    EXPECT(5, EXACT, q[1], 1, 1, 1);
    EXPECT(OUT, EXACT, v[0], q[2], q[1], q[3]);
    return EQ_OK;
}

static eq_status check_ssm_conv(const eq_op *op, eq_error *error) {
    const int64_t *x = op->in[0].size, taps = op->in[1].size[0];
    if (!taps || taps > x[0] + 1)
        return eq_fail(error, EQ_ERROR_SHAPE, "w has %lld taps; x allows 1 to %lld",
                       (long long)taps, (long long)x[0] + 1);
    EXPECT(0, EXACT, x[0], x[1], x[2], 1);
    EXPECT(1, EXACT, taps, x[1], 1, 1);
    EXPECT(OUT, EXACT, x[1], x[0] - taps + 1, x[2], 1);
    return EQ_OK;
}

static eq_status check_delta_net(const eq_op *op, eq_error *error) {
    const int64_t *q = op->in[0].size, *v = op->in[2].size, slots = op->out[1].size[3];
    if (v[0] > 1 << 24) return eq_fail(error, EQ_ERROR_SHAPE, "the state is too large");
    EXPECT(0, REPEAT_1 | REPEAT_3, v[0], v[1], v[2], v[3]);
    EXPECT(1, EXACT, q[0], q[1], q[2], q[3]);
    EXPECT(3, EXACT, op->in[3].size[0] == 1 ? 1 : v[0], v[1], v[2], v[3]);
    EXPECT(4, EXACT, 1, v[1], v[2], v[3]);
    EXPECT(5, EXACT, v[0] * v[0], v[1], v[3], 1);
    EXPECT(OUT, EXACT, v[0], v[1], v[2], v[3]);
    EXPECT(STATES, EXACT, v[0] * v[0], v[1], v[3], slots ? slots : 1);
    return EQ_OK;
}

static eq_status check_concat(const eq_op *op, eq_error *error) {
    const uint32_t along = op->params.dimension;
    eq_view expected = op->in[0];
    expected.size[along] = op->in[1].size[along];
    EQ_TRY(expect(op, 1, EXACT, expected.size, error));
    expected.size[along] += op->in[0].size[along];
    return expect(op, OUT, EXACT, expected.size, error);
}

static eq_status check_matmul(const eq_op *op, eq_error *error) {
    const int64_t rows = op->in[0].size[1], *w = op->in[1].size;
    EXPECT(0, EXACT, w[0], rows, 1, 1);
    EXPECT(2, EXACT, w[1], op->in[2].size[1] == 1 ? 1 : rows, 1, 1);
    EXPECT(OUT, EXACT, w[1], rows, 1, 1);
    if (rows > 1 && (op->in[0].stride[1] < 0 || op->out[0].stride[1] < 0 ||
                     (op->in[2].type && op->in[2].size[1] > 1 && op->in[2].stride[1] < 0)))
        return eq_fail(error, EQ_ERROR_ARGUMENT, "a stride is negative");
    return EQ_OK;
}

eq_status eq_check_shapes(const eq_op *op, eq_error *error) {
    const int64_t *x = op->in[0].size, *second = op->in[1].size;
    switch ((eq_op_kind)op->kind) {
    case EQ_OP_ADD:
    case EQ_OP_SUB:
    case EQ_OP_MUL:
    case EQ_OP_DIV:
        EQ_TRY(expect(op, 1, REPEAT_ALL, x, error));
        break;
    case EQ_OP_UNARY:
    case EQ_OP_GLU:
        EQ_TRY(expect(op, 1, EXACT, x, error));
        break;
    case EQ_OP_RMS_NORM:
    case EQ_OP_L2_NORM:
    case EQ_OP_LAYER_NORM:
        EXPECT(1, EXACT, x[0], 1, 1, 1);
        break;
    case EQ_OP_SOFTMAX:
        EQ_TRY(expect(op, 1, rows_of_mask(&op->in[1]) | REPEAT_2 | REPEAT_3, x, error));
        EXPECT(2, EXACT, x[2], 1, 1, 1);
        break;
    case EQ_OP_ROPE:
        EXPECT(1, EXACT, x[2], 1, 1, 1);
        EXPECT(2, EXACT, op->params.rope.dims / 2, 1, 1, 1);
        break;
    case EQ_OP_ADD_ID:
        EXPECT(0, EXACT, x[0], x[1], x[2], 1);
        EXPECT(1, EXACT, x[0], second[1], 1, 1);
        EXPECT(2, EXACT, x[1], x[2], 1, 1);
        break;
    case EQ_OP_GET_ROWS:
        EXPECT(1, EXACT, second[0], second[1], second[2], 1);
        EXPECT(0, REPEAT_2 | REPEAT_3, x[0], x[1], second[1], second[2]);
        EXPECT(OUT, EXACT, x[0], second[0], second[1], second[2]);
        return EQ_OK;
    case EQ_OP_SET_ROWS:
        EXPECT(1, EXACT, x[1], 1, 1, 1);
        EXPECT(OUT, EXACT, x[0], op->out[0].size[1], x[2], x[3]);
        return EQ_OK;
    case EQ_OP_COPY:
        if (eq_item_count(&op->in[0]) == eq_item_count(&op->out[0])) return EQ_OK;
        return eq_fail(error, EQ_ERROR_SHAPE, "x has %lld items, but out has %lld",
                       (long long)eq_item_count(&op->in[0]), (long long)eq_item_count(&op->out[0]));
    case EQ_OP_ATTENTION:
        return check_attention(op, error);
    case EQ_OP_SSM_CONV:
        return check_ssm_conv(op, error);
    case EQ_OP_DELTA_NET:
        return check_delta_net(op, error);
    case EQ_OP_CONCAT:
        return check_concat(op, error);
    case EQ_OP_MATMUL:
        return check_matmul(op, error);
    case EQ_OP_KINDS:
        break;
    }
    return expect(op, OUT, EXACT, x, error);
}
