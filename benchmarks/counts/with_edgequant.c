#include "driver.h"

#include <edgequant.h>
#include <strings.h>

static eq_tensor *weights;

static void prepare(const char *format, const void *blocks, size_t bytes, int outputs, int depth) {
    eq_type type = 0;
    while (!eq_type_name(type) || strcasecmp(eq_type_name(type), format))
        require(++type < EQ_TYPE_LIMIT, "find the format");
    require(!eq_tensor_create(type, blocks, bytes, outputs, depth, 1, &weights, NULL), "load");
}

static void multiply(float *activations, int rows, float *product) {
    const size_t depth = eq_tensor_cols(weights), outputs = eq_tensor_rows(weights);
    const eq_matmul_args args = {.rows = rows,
                                 .cols = depth,
                                 .x = activations,
                                 .x_stride = depth,
                                 .y = product,
                                 .y_stride = outputs};
    require(!eq_matmul(weights, &args, 1, NULL), "multiply");
}
