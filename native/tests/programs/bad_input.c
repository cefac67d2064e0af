/* Each mistake gives its status and a message that names it. */
#include <stdint.h>

#include "check.h"

static eq_error error;

#define REFUSED(call, status, text) CHECK((call) == (status) && strstr(error.message, text))

static void check_tensors(const eq_tensor *w) {
    static float values[4 * 64];
    static char blocks[4 * 36];
    eq_tensor *made = (eq_tensor *)w;
    size_t size;
    REFUSED(eq_gguf_size((eq_type)20, 1, 32, &size, &error), EQ_ERROR_TYPE, "type 20");
    REFUSED(eq_gguf_size(EQ_F32, SIZE_MAX, 2, &size, &error), EQ_ERROR_SHAPE, "too large");
    REFUSED(eq_gguf_size(EQ_F32, 1, 1, NULL, &error), EQ_ERROR_ARGUMENT, "size is NULL");
    REFUSED(eq_tensor_create(EQ_Q4_0, blocks, 17, 1, 32, 1, &made, &error), EQ_ERROR_SHAPE,
            "18 bytes, not 17");
    CHECK(!made);
    REFUSED(eq_tensor_create(EQ_Q4_0, NULL, 18, 1, 32, 1, &made, &error), EQ_ERROR_ARGUMENT,
            "blocks is NULL");
    REFUSED(eq_tensor_create(EQ_Q4_0, blocks, 18, 1, 32, -1, &made, &error), EQ_ERROR_ARGUMENT,
            "threads is -1");
    REFUSED(eq_quantize(EQ_Q4_0, NULL, 1, 32, blocks, 18, 1, &error), EQ_ERROR_ARGUMENT,
            "values is NULL");
    REFUSED(eq_tensor_blocks(w, blocks, 1, 1, &error), EQ_ERROR_SHAPE, "144 bytes, not 1");
    REFUSED(eq_dequantize(w, 3, 2, values, 1, &error), EQ_ERROR_INDEX, "do not fit in 4 rows");
    REFUSED(eq_dequantize(w, 2, SIZE_MAX, values, 1, &error), EQ_ERROR_INDEX, "do not fit");
    REFUSED(eq_dequantize(NULL, 0, 1, values, 1, &error), EQ_ERROR_ARGUMENT, "tensor is NULL");
    REFUSED(eq_use_path("mmx", &error), EQ_ERROR_PATH, "'mmx'");
    CHECK(eq_use_path("mmx", NULL) == EQ_ERROR_PATH);
    CHECK(!eq_type_name((eq_type)20) && !eq_tensor_rows(NULL));
    eq_tensor_free(NULL);
}

static void check_matmul(const eq_tensor *w) {
    static float x[2 * 64], y[2 * 4 + 1], first[2 * 4];
    const eq_matmul_args good = {2, 64, x, 64, y, 4, NULL, 0};
#define CHANGED(change, status, text)                                                              \
    do {                                                                                           \
        eq_matmul_args args = good;                                                                \
        args.change;                                                                               \
        REFUSED(eq_matmul(w, &args, 1, &error), status, text);                                     \
    } while (0)
    CHANGED(cols = 32, EQ_ERROR_SHAPE, "x has 32 columns");
    CHANGED(x_stride = 63, EQ_ERROR_ARGUMENT, "x_stride is 63");
    CHANGED(y_stride = 3, EQ_ERROR_ARGUMENT, "y_stride is 3");
    CHANGED(x_stride = (size_t)-64, EQ_ERROR_ARGUMENT, "x is too large");
    CHANGED(rows = SIZE_MAX, EQ_ERROR_ARGUMENT, "x is too large");
    CHANGED(x = NULL, EQ_ERROR_ARGUMENT, "x is NULL");
    CHANGED(y = (float *)((char *)y + 1), EQ_ERROR_ARGUMENT, "y is not aligned");
    CHANGED(y = x + 100, EQ_ERROR_ARGUMENT, "x overlaps y");
    CHANGED(addend = y + 1, EQ_ERROR_ARGUMENT, "addend overlaps y");
    CHANGED(addend = y, EQ_ERROR_ARGUMENT, "addend overlaps y"); /* its stride is not y's */
    REFUSED(eq_matmul(NULL, &good, 1, &error), EQ_ERROR_ARGUMENT, "w is NULL");
    REFUSED(eq_matmul(w, NULL, 1, &error), EQ_ERROR_ARGUMENT, "args is NULL");

    fill(x, 2 * 64);
    CHECK(!eq_matmul(w, &good, 0, NULL));
    memcpy(first, y, sizeof first);
    CHECK(!eq_matmul(w, &(eq_matmul_args){2, 64, x, 64, y, 4, y, 4}, 0, NULL));
    for (int i = 0; i < 2 * 4; i++) CHECK(first[i] && y[i] == 2 * first[i]);
    CHECK(!eq_matmul(w, &(eq_matmul_args){.cols = 64}, 0, NULL));
}

int main(void) {
    eq_tensor *w = sample_tensor(EQ_Q4_0, 4, 64);
    check_tensors(w);
    check_matmul(w);
    eq_tensor_free(w);
    puts("passed");
}
