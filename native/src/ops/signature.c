#include "ops/signature.h"

enum {
    MAYBE = 1 << EQ_VIEW_NONE,
    F32 = 1 << EQ_VIEW_F32,
    MASK = MAYBE | F32 | 1 << EQ_VIEW_F16,
    ANY = F32 | 1 << EQ_VIEW_F16 | 1 << EQ_VIEW_BF16,
    F64 = 1 << EQ_VIEW_F64,
    INTEGER = 1 << EQ_VIEW_I32 | 1 << EQ_VIEW_I64,
    WEIGHTS = 1 << EQ_VIEW_WEIGHTS,
};

/* clang-format off */
#define APART(name, types) {name, types, false}
#define IN_PLACE(name) {name, F32, true}

const eq_signature eq_signatures[EQ_OP_KINDS] = {
    [EQ_OP_ADD] = {"add", {IN_PLACE("a"), IN_PLACE("b")}, F32},
    [EQ_OP_SUB] = {"sub", {IN_PLACE("a"), IN_PLACE("b")}, F32},
    [EQ_OP_MUL] = {"mul", {IN_PLACE("a"), IN_PLACE("b")}, F32},
    [EQ_OP_DIV] = {"div", {IN_PLACE("a"), IN_PLACE("b")}, F32},
    [EQ_OP_UNARY] = {"unary", {IN_PLACE("x")}, F32},
    [EQ_OP_GLU] = {"glu", {IN_PLACE("x"), IN_PLACE("gate")}, F32},
    [EQ_OP_RMS_NORM] = {"rms_norm", {IN_PLACE("x"), APART("weight", MAYBE | F32)}, F32},
    [EQ_OP_L2_NORM] = {"l2_norm", {IN_PLACE("x"), APART("weight", MAYBE | F32)}, F32},
    [EQ_OP_LAYER_NORM] = {"layer_norm", {IN_PLACE("x"), APART("weight", MAYBE | F32)}, F32},
    [EQ_OP_SOFTMAX] = {"softmax",
        {IN_PLACE("x"), APART("mask", MASK), APART("sinks", MAYBE | F32)}, F32},
    [EQ_OP_ROPE] = {"rope",
        {IN_PLACE("x"), APART("positions", INTEGER), APART("factors", MAYBE | F32)}, F32},
    [EQ_OP_ATTENTION] = {"attention",
        {APART("q", F32), APART("k", ANY), APART("v", ANY), APART("mask", MASK),
         APART("sinks", MAYBE | F32), APART("positions", MAYBE | INTEGER)}, F32},
    [EQ_OP_SSM_CONV] = {"ssm_conv", {APART("x", F32), APART("w", F32)}, F32},
    [EQ_OP_DELTA_NET] = {"delta_net",
        {APART("q", F32), APART("k", F32), APART("v", F32), APART("g", F32), APART("beta", F32),
         APART("state", F32)}, F32},
    [EQ_OP_ADD_ID] = {"add_id", {IN_PLACE("x"), APART("table", F32), APART("ids", INTEGER)}, F32},
    [EQ_OP_GET_ROWS] = {"get_rows", {APART("table", ANY | WEIGHTS), APART("ids", INTEGER)}, F32},
    [EQ_OP_SET_ROWS] = {"set_rows", {APART("x", F32), APART("ids", INTEGER)}, ANY},
    [EQ_OP_CONCAT] = {"concat", {APART("a", ANY), APART("b", ANY)}, ANY},
    [EQ_OP_COPY] = {"copy", {{"x", ANY | F64, true}}, ANY},
    [EQ_OP_MATMUL] = {"matmul",
        {APART("x", F32), APART("w", WEIGHTS), {"addend", MAYBE | F32, true}}, F32},
};
/* clang-format on */

const char *eq_op_name(uint32_t kind) {
    return kind < EQ_OP_KINDS ? eq_signatures[kind].name : NULL;
}

eq_view eq_dense_view(eq_view_type type, const void *data, int64_t size0, int64_t size1,
                      int64_t size2, int64_t size3) {
    eq_view v = {.data = (void *)data, .type = type, .size = {size0, size1, size2, size3}};
    uint64_t stride = (uint64_t)eq_item_size(type); /* may wrap; eq_op_check refuses such sizes */
    for (int d = 0; d < EQ_DIMS; stride *= (uint64_t)v.size[d++]) v.stride[d] = (int64_t)stride;
    return v;
}

eq_view eq_weights_view(const eq_tensor *weights) {
    const int64_t cols = (int64_t)eq_tensor_cols(weights), rows = (int64_t)eq_tensor_rows(weights);
    return (eq_view){.weights = weights, .type = EQ_VIEW_WEIGHTS, .size = {cols, rows, 1, 1}};
}
