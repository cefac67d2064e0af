/* Sizes are odd, and just large enough to fill a 32-lane vector and leave a remainder. */
#include "tools/op_cases.h"

/* clang-format off */
#define ARRAY(TYPE, FILL, ...) {.type = EQ_VIEW_##TYPE, .size = {__VA_ARGS__}, .fill = EQ_FILL_##FILL}
#define F32(...) ARRAY(F32, SIGNED, __VA_ARGS__)
#define F16(...) ARRAY(F16, SIGNED, __VA_ARGS__)
#define BF16(...) ARRAY(BF16, SIGNED, __VA_ARGS__)
#define WIDE(...) ARRAY(F32, WIDE, __VA_ARGS__)
#define POSITIVE(...) ARRAY(F32, POSITIVE, __VA_ARGS__)
#define DENSE(...) {.type = EQ_VIEW_F32, .size = {__VA_ARGS__}, .dense = true}
#define TRANSPOSED(TYPE, ...) {.type = EQ_VIEW_##TYPE, .size = {__VA_ARGS__}, .transposed = true}
#define IDS(below, ...) {.type = EQ_VIEW_I32, .size = {__VA_ARGS__}, .limit = below}
#define WEIGHTS(FORMAT, ...) {.type = EQ_VIEW_WEIGHTS, .size = {__VA_ARGS__}, .limit = EQ_##FORMAT}
#define NONE {.type = EQ_VIEW_NONE}

#define CASE(label, KIND, ...) {.name = label, .kind = EQ_OP_##KIND, __VA_ARGS__}
#define UNARY(FN, FILL) CASE("unary " #FN, UNARY, .params.map = {EQ_FN_##FN, 1.5f, -2}, \
    .in = {ARRAY(F32, FILL, 45, 2)})
#define GLU(FN) CASE("glu " #FN, GLU, .params.map = {EQ_FN_##FN, 1.702f, 7}, \
    .in = {WIDE(45, 2), WIDE(45, 2)})
#define MATMUL(FORMAT) CASE("matmul " #FORMAT, MATMUL, \
    .in = {F32(256, 2), WEIGHTS(FORMAT, 256, 5)}, .out = {F32(5, 2)}),

static const eq_op_case cases[] = {
    CASE("add", ADD, .in = {DENSE(75, 3), DENSE(75, 3)}),
    CASE("add in place", ADD, .in = {F32(37, 2, 2), F32(37)}, .in_place = true),
    CASE("sub, repeating rows", SUB, .in = {F32(33, 4, 2, 2), F32(33, 2, 1, 2)}),
    CASE("mul by a column", MUL, .in = {F32(39, 3, 2), F32(1, 3)}),
    CASE("div, repeating in a row", DIV, .in = {F32(42, 2), POSITIVE(7, 2)}),

    UNARY(NEG, WIDE), UNARY(ABS, WIDE), UNARY(RELU, WIDE), UNARY(STEP, WIDE), UNARY(EXP, WIDE),
    UNARY(LOG, POSITIVE), UNARY(TANH, WIDE), UNARY(SIGMOID, WIDE), UNARY(SQR, WIDE),
    UNARY(SQRT, POSITIVE), UNARY(SILU, WIDE), UNARY(GELU, WIDE), UNARY(GELU_QUICK, WIDE),
    UNARY(GELU_ERF, WIDE), UNARY(SOFTPLUS, WIDE), UNARY(SCALE, WIDE),
    GLU(RELU), GLU(SILU), GLU(GELU), GLU(GELU_QUICK), GLU(GELU_ERF), GLU(SWIGLU_OAI),

    CASE("rms_norm", RMS_NORM, .params.eps = 0.01f, .in = {F32(77, 2, 2)}),
    CASE("rms_norm with a weight", RMS_NORM, .params.eps = 1e-5f, .in = {WIDE(67, 2), F32(67)}),
    CASE("l2_norm", L2_NORM, .params.eps = 1e-6f, .in = {F32(45, 3)}, .in_place = true),
    CASE("layer_norm", LAYER_NORM, .params.eps = 1e-5f, .in = {POSITIVE(71, 2), F32(71)}),

    CASE("softmax", SOFTMAX, .params.softmax = {.scale = 1}, .in = {WIDE(70, 3)}),
    CASE("softmax with a mask and sinks", SOFTMAX, .params.softmax = {.scale = 0.5f},
         .in = {WIDE(37, 2, 2, 2), ARRAY(F16, MASK, 37, 2, 1, 2), WIDE(2)}),
    CASE("softmax with ALiBi", SOFTMAX, .params.softmax = {.scale = 0.5f, .max_bias = 8},
         .in = {WIDE(35, 2, 3), ARRAY(F32, MASK, 35, 2)}),

    CASE("rope", ROPE, .params.rope = {.dims = 40, .base = 1e4f, .freq_scale = 1, .attn_factor = 1},
         .in = {F32(45, 2, 2, 2), IDS(500, 2)}),
    CASE("rope, NeoX with factors and YaRN", ROPE,
         .params.rope = {70, true, 1e4f, 0.25f, 1.1f, 0.7f, 32, 1, 256},
         .in = {F32(70, 2, 2), IDS(500, 2), POSITIVE(35)}, .in_place = true),

    CASE("attention of one token", ATTENTION, .params.softmax = {.scale = 0.5f},
         .in = {F32(40, 1, 4), F16(40, 37, 2), F16(34, 37, 2), NONE, NONE, IDS(37, 1)},
         .out = {F32(34, 4)}),
    CASE("attention with a mask and sinks", ATTENTION, .params.softmax = {.scale = 0.5f},
         .in = {F32(18, 9, 2), F16(18, 35), F16(19, 35), ARRAY(F16, MASK, 35, 9), WIDE(2)},
         .out = {F32(19, 2, 9)}),
    CASE("attention with ALiBi and a soft cap", ATTENTION, .params.softmax = {1, 8, 1.5f},
         .in = {F32(8, 2, 3, 2), F32(8, 11, 3), F32(5, 11, 3), ARRAY(F16, MASK, 11, 2, 1, 2), NONE,
                IDS(11, 2)},
         .out = {F32(5, 3, 2, 2)}),

    CASE("ssm_conv of one token", SSM_CONV, .in = {DENSE(4, 37, 2), DENSE(4, 37)},
         .out = {F32(37, 1, 2)}),
    CASE("ssm_conv", SSM_CONV, .in = {F32(21, 35), F32(3, 35)}, .out = {F32(35, 19)}),

    CASE("delta_net, keeping two states", DELTA_NET,
         .in = {F32(9, 1, 3), F32(9, 1, 3), F32(9, 2, 3, 2), ARRAY(F32, NEGATIVE, 9, 2, 3, 2),
                F32(1, 2, 3, 2), F32(81, 2, 2)},
         .out = {F32(9, 2, 3, 2), F32(81, 2, 2, 2)}),
    CASE("delta_net and copy", DELTA_NET,
         .in = {F32(34, 1, 2), F32(34, 1, 2), F32(34, 1, 2), ARRAY(F32, NEGATIVE, 1, 1, 2),
                F32(1, 1, 2), DENSE(34 * 34)},
         .out = {F32(34, 1, 2), DENSE(34 * 34)}, .sequel = EQ_THEN_COPY),

    CASE("add_id", ADD_ID, .in = {F32(37, 3, 3), F32(37, 3),
         {.type = EQ_VIEW_I32, .size = {3, 3}, .fill = EQ_FILL_NEGATIVE, .limit = 3}}),
    CASE("get_rows", GET_ROWS, .in = {F16(37, 5, 2), IDS(5, 3, 2)}, .out = {F32(37, 3, 2)}),
    CASE("get_rows of weights", GET_ROWS, .in = {WEIGHTS(Q4_0, 64, 5), IDS(5, 3)},
         .out = {F32(64, 3)}),
    CASE("set_rows", SET_ROWS, .in = {F32(37, 3, 2), IDS(5, 3)}, .out = {F16(37, 5, 2)}),
    CASE("concat of rows", CONCAT, .in = {F32(3, 4), F32(35, 4)}, .out = {F32(38, 4)}),
    CASE("concat of planes", CONCAT, .params.dimension = 2, .in = {F32(35, 2), F32(35, 2, 2)},
         .out = {F32(35, 2, 3)}),
    CASE("copy to another shape", COPY, .in = {F32(35, 4)}, .out = {F32(14, 5, 2)}),
    CASE("copy, transposing", COPY, .in = {TRANSPOSED(F32, 35, 19)}, .out = {F32(35, 19)}),
    CASE("copy to F16", COPY, .in = {WIDE(67, 2)}, .out = {F16(67, 2)}),
    CASE("copy from F16", COPY, .in = {F16(67, 2)}, .out = {F32(67, 2)}),
    CASE("copy to BF16", COPY, .in = {WIDE(37, 2)}, .out = {BF16(37, 2)}),

    EQ_EACH_QUANTIZED(MATMUL)
    CASE("matmul and add", MATMUL, .in = {F32(64, 3), WEIGHTS(Q8_0, 64, 35)}, .out = {F32(35, 3)},
         .sequel = EQ_THEN_ADD),
};
/* clang-format on */

const eq_op_case *eq_op_case_at(size_t index) {
    return index < EQ_COUNT(cases) ? &cases[index] : NULL;
}
