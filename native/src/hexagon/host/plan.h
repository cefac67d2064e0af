/* Turns operators into jobs. An operator is supported if that succeeds. */
#ifndef EQ_HEXAGON_PLAN_H
#define EQ_HEXAGON_PLAN_H

#include "hexagon/host/batch.h"

/* A stream, before the size of its tiles is known. */
typedef struct {
    const void *data;
    uint32_t type;
    uint8_t flags, column_dim, row_dim;
    bool packed;                 /* its rows are single items, which lie side by side in VTCM */
    int64_t stride[EQ_JOB_DIMS]; /* from item to item of each loop */
    int64_t row_bytes, item_bytes;
    int64_t rows, row_stride; /* if its rows are not those of a loop */
    uint32_t first_index;
} eq_sweep;

/* A job, likewise. Sizes and steps that are left out count as 1. */
typedef struct {
    eq_kernel_id kernel;
    uint32_t variant;
    eq_op_params params;
    bool serial;
    bool greedy; /* larger tiles save transfers, so it takes all the VTCM that it can use */
    int64_t size[EQ_JOB_DIMS], largest_step[EQ_TILE_DIMS];
    /* To fit, these steps are halved in turn, down to `unit`, of which they stay a multiple. */
    struct {
        uint8_t dim, unit;
    } cuts[3];
    int64_t scratch, scratch_per_item[EQ_TILE_DIMS];
    eq_sweep sweeps[EQ_JOB_STREAMS];
} eq_draft;

enum { EQ_IN = EQ_STREAM_CHECKED, EQ_OUT = EQ_STREAM_CHECKED | EQ_STREAM_OUTPUT };
#define EQ_WHOLE INT32_MAX /* as a largest step */

/* Solves the tile sizes from the VTCM budget. False if even the smallest tiles do not fit. */
bool eq_add_job(eq_batch *batch, const eq_draft *draft);

/* Gives a draft its loops, over the shape of the first view. The others repeat to fill it. With
 * `whole_rows`, a tile has whole rows, and each view may have a width of its own. */
void eq_nest(eq_draft *draft, const eq_view *views, int count, bool whole_rows);

typedef bool eq_planner(eq_batch *batch, const eq_op *op);
eq_planner eq_plan, eq_plan_elementwise, eq_plan_norm, eq_plan_softmax, eq_plan_rope,
    eq_plan_add_id, eq_plan_get_rows, eq_plan_set_rows, eq_plan_concat, eq_plan_copy,
    eq_plan_matmul, eq_plan_attention, eq_plan_ssm_conv, eq_plan_delta_net;

/* Notes that an operator reads its first `inputs` inputs and writes its first output. */
bool eq_touch_operands(eq_batch *batch, const eq_op *op, int inputs);
/* A view of [1, 1, heads] slopes, which is left out without ALiBi. */
bool eq_slope_table(eq_batch *batch, float max_bias, int64_t heads, eq_view *slopes);

/* 0 along a dimension of one item, which so repeats. */
EQ_INLINE int64_t eq_stride(const eq_view *v, int dim) {
    return v->size[dim] > 1 ? v->stride[dim] : 0;
}

/* Whether a parameter keeps the product of two inputs finite. */
EQ_INLINE bool eq_is_moderate(float parameter) {
    return __builtin_fabsf(parameter) <= 0x1p20f;
}

#endif
