#include "driver.h"

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <strings.h>

static struct ggml_context *context;
static struct ggml_tensor *weights;
// Made beforehand, so that only the computation is counted.
static struct {
    struct ggml_cgraph *graph;
    struct ggml_tensor *input, *output;
    struct ggml_cplan plan;
} runs[2];

static struct ggml_context *new_context(void) {
    return ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
}

static void place_weights(enum ggml_type type, int outputs, int depth,
                          ggml_backend_buffer_type_t place) {
    context = new_context();
    weights = ggml_new_tensor_2d(context, type, depth, outputs);
    require(!!ggml_backend_alloc_ctx_tensors_from_buft(context, place), "allocate the weights");
}

static void prepare(const char *format, const void *blocks, size_t bytes, int outputs, int depth) {
    int type = 0;
    while (!ggml_type_name(type) || strcasecmp(ggml_type_name(type), format))
        require(++type < GGML_TYPE_COUNT, "find the format");
    // As llama.cpp does: the CPU's repacking buffer where it takes the format, else plain memory.
    ggml_backend_reg_t cpu = ggml_backend_cpu_reg();
    ggml_backend_dev_get_extra_bufts_t extras =
        ggml_backend_reg_get_proc_address(cpu, "ggml_backend_dev_get_extra_bufts");
    place_weights(type, outputs, depth, extras(ggml_backend_reg_dev_get(cpu, 0))[0]);
    if (!weights->extra) place_weights(type, outputs, depth, ggml_backend_cpu_buffer_type());
    ggml_backend_tensor_set(weights, blocks, 0, bytes);
    context = new_context();
    struct ggml_threadpool_params one_thread = ggml_threadpool_params_default(1);
    struct ggml_threadpool *pool = ggml_threadpool_new(&one_thread);
    for (int i = 0; i < 2; i++) {
        runs[i].input = ggml_new_tensor_2d(context, GGML_TYPE_F32, depth, i ? MOST_ROWS : 1);
        runs[i].output = ggml_mul_mat(context, weights, runs[i].input);
        runs[i].graph = ggml_new_graph(context);
        ggml_build_forward_expand(runs[i].graph, runs[i].output);
        runs[i].plan = ggml_graph_plan(runs[i].graph, 1, pool);
        runs[i].plan.work_data = malloc(runs[i].plan.work_size);
    }
}

static void multiply(float *activations, int rows, float *product) {
    require(rows == 1 || rows == MOST_ROWS, "run that many rows");
    const int i = rows > 1;
    runs[i].input->data = activations;
    runs[i].output->data = product;
    require(ggml_graph_compute(runs[i].graph, &runs[i].plan) == GGML_STATUS_SUCCESS, "multiply");
}
