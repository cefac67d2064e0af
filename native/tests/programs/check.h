#include <edgequant.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static inline void fill(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = (float)(i * 7919 % 201) / 100 - 1;
}

static inline eq_tensor *sample_tensor(eq_type type, size_t rows, size_t cols) {
    size_t size;
    eq_tensor *w;
    CHECK(!eq_gguf_size(type, rows, cols, &size, NULL));
    float *values = malloc(rows * cols * sizeof(float));
    void *blocks = malloc(size);
    fill(values, rows * cols);
    CHECK(!eq_quantize(type, values, rows, cols, blocks, size, 3, NULL));
    CHECK(!eq_tensor_create(type, blocks, size, rows, cols, 3, &w, NULL));
    free(values);
    free(blocks);
    return w;
}
