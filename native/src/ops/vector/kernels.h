/* Every operator, for the vectors that the including file has defined. */
#include "ops/vector/layer.h"

#include "ops/vector/functions.h"

#include "ops/vector/attention.h"
#include "ops/vector/delta_net.h"
#include "ops/vector/elementwise.h"
#include "ops/vector/moving.h"
#include "ops/vector/rope.h"
#include "ops/vector/rows.h"
#include "ops/vector/ssm_conv.h"

EQ_INLINE eq_status run_operator(const eq_call *call) {
    /* clang-format off */
    static eq_status (*const by_kind[EQ_OP_KINDS])(const eq_call *) = {
        [EQ_OP_ADD] = binary, [EQ_OP_SUB] = binary, [EQ_OP_MUL] = binary, [EQ_OP_DIV] = binary,
        [EQ_OP_UNARY] = map, [EQ_OP_GLU] = map,
        [EQ_OP_RMS_NORM] = norm, [EQ_OP_L2_NORM] = norm, [EQ_OP_LAYER_NORM] = norm,
        [EQ_OP_SOFTMAX] = softmax, [EQ_OP_ROPE] = rope, [EQ_OP_ATTENTION] = attention,
        [EQ_OP_SSM_CONV] = ssm_conv, [EQ_OP_DELTA_NET] = delta_net, [EQ_OP_ADD_ID] = add_id,
        [EQ_OP_GET_ROWS] = get_rows, [EQ_OP_SET_ROWS] = set_rows, [EQ_OP_CONCAT] = concat,
        [EQ_OP_COPY] = copy};
    /* clang-format on */
    return by_kind[call->op->kind](call);
}
