#include "hexagon/hexagon.h"
#include "hexagon/host/batch.h"
#include "hexagon/host/session.h"
#include "hexagon/host/settings.h"

static eq_status check_settings(eq_error *error) {
    return eq_read_hexagon_settings(&(eq_hexagon_settings){0}, error);
}

static const char *obstacle(void) {
    return eq_dsp_obstacle() ? "has no working DSP (`edgequant info` says why)" : NULL;
}

static eq_view matrix(const float *values, size_t cols, size_t rows, size_t stride) {
    eq_view view = eq_dense_view(EQ_VIEW_F32, values, (int64_t)cols, (int64_t)rows, 1, 1);
    if (rows > 1) view.stride[1] = (int64_t)(stride * sizeof(float));
    return view;
}

static bool offload_matmul(const eq_tensor *w, const eq_matmul_args *a, int threads) {
    eq_op op = {.kind = EQ_OP_MATMUL,
                .out = {matrix(a->y, w->rows, a->rows, a->y_stride)},
                .in = {matrix(a->x, a->cols, a->rows, a->x_stride), eq_weights_view(w)}};
    if (a->addend) op.in[2] = matrix(a->addend, w->rows, a->rows, a->addend_stride);
    (void)threads;
    return eq_run_on_dsp(&op, 1);
}

eq_backend eq_backend_hexagon = {
    .name = "hexagon",
    .check_settings = check_settings,
    .obstacle = obstacle,
    .offload_matmul = offload_matmul,
    .offload_operators = eq_run_on_dsp,
    .allocator = &eq_hexagon_allocator,
    .option = &eq_hexagon_dma64_option,
    .describe = eq_describe_dsp,
};

__attribute__((constructor)) static void choose_fallback(void) {
    const eq_backend *const *cpu = eq_backends;
    while ((*cpu)->offload_matmul || !eq_backend_runs_here(*cpu)) cpu++;
    eq_backend_hexagon.fallback = *cpu;
    eq_backend_hexagon.kernels = (*cpu)->kernels;
    eq_backend_hexagon.run_operator = (*cpu)->run_operator;
}
