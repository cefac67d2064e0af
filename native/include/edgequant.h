/* edgequant: GGUF-compatible quantization and matrix multiplication.
 *
 * Every function may be called from several threads at once. One that can fail returns a status
 * and, if `error` is not NULL, writes the cause there. `threads` is an upper limit; 0 means
 * eq_default_threads(). Results never depend on it. */
#ifndef EDGEQUANT_H
#define EDGEQUANT_H

#include <stddef.h>

#if defined(_WIN32) && defined(EQ_BUILDING)
#define EQ_API __declspec(dllexport)
#elif defined(_WIN32)
#define EQ_API __declspec(dllimport)
#else
#define EQ_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    EQ_OK = 0,
    EQ_ERROR_ARGUMENT = 1, /* a null or misaligned pointer, a bad stride or thread count */
    EQ_ERROR_TYPE = 2,
    EQ_ERROR_SHAPE = 3, /* a shape or byte count that does not fit */
    EQ_ERROR_INDEX = 4,
    EQ_ERROR_VALUE = 5, /* a number that the format cannot hold */
    EQ_ERROR_MEMORY = 6,
    EQ_ERROR_PATH = 7, /* the code path asked for is unknown or cannot run here */
} eq_status;

typedef struct {
    char message[256];
} eq_error;

/* The values are GGUF's type numbers. */
typedef enum {
    EQ_F32 = 0,
    EQ_F16 = 1,
    EQ_Q4_0 = 2,
    EQ_Q4_1 = 3,
    EQ_Q5_0 = 6,
    EQ_Q5_1 = 7,
    EQ_Q8_0 = 8,
    EQ_Q2_K = 10,
    EQ_Q3_K = 11,
    EQ_Q4_K = 12,
    EQ_Q5_K = 13,
    EQ_Q6_K = 14,
    EQ_BF16 = 30,
    EQ_TYPE_LIMIT = 64, /* above every type */
} eq_type;

/* An immutable weight matrix. It owns its data, rearranged for the kernels. */
typedef struct eq_tensor eq_tensor;

EQ_API const char *eq_version(void);

/* The CPUs this process may use, after its affinity mask and cgroup quota. */
EQ_API int eq_default_threads(void);

/* The code path in use: the one in EDGEQUANT_PATH, or else the fastest that this CPU runs. */
EQ_API eq_status eq_current_path(const char **name, eq_error *error);
/* Switches the whole process to a path, or with NULL to the fastest. Tensors stay valid. */
EQ_API eq_status eq_use_path(const char *name, eq_error *error);
/* The paths that this CPU runs, fastest first; NULL past the last. */
EQ_API const char *eq_usable_path(size_t index);

/* "Q4_K", or NULL for a type that is not supported. */
EQ_API const char *eq_type_name(eq_type type);
/* The size of a rows x cols matrix as GGUF stores it. */
EQ_API eq_status eq_gguf_size(eq_type type, size_t rows, size_t cols, size_t *size,
                              eq_error *error);

/* Writes the GGUF blocks of a row-major matrix. `size` must equal eq_gguf_size. */
EQ_API eq_status eq_quantize(eq_type type, const float *values, size_t rows, size_t cols,
                             void *blocks, size_t size, int threads, eq_error *error);

/* Copies GGUF blocks (little-endian, at any alignment) into a new tensor. */
EQ_API eq_status eq_tensor_create(eq_type type, const void *blocks, size_t size, size_t rows,
                                  size_t cols, int threads, eq_tensor **tensor, eq_error *error);
/* Accepts NULL. */
EQ_API void eq_tensor_free(eq_tensor *tensor);

EQ_API eq_type eq_tensor_type(const eq_tensor *tensor);
EQ_API size_t eq_tensor_rows(const eq_tensor *tensor);
EQ_API size_t eq_tensor_cols(const eq_tensor *tensor);
/* The bytes of memory that the tensor's data occupies. */
EQ_API size_t eq_tensor_memory(const eq_tensor *tensor);
/* Writes back the very blocks that the tensor was made from. */
EQ_API eq_status eq_tensor_blocks(const eq_tensor *tensor, void *blocks, size_t size, int threads,
                                  eq_error *error);

/* Writes `rows` rows, starting at `first_row`, as rows x cols floats. */
EQ_API eq_status eq_dequantize(const eq_tensor *tensor, size_t first_row, size_t rows,
                               float *values, int threads, eq_error *error);

/* y = x * transpose(w) + addend. Strides count floats from one row to the next. */
typedef struct {
    size_t rows;    /* of x and y */
    size_t cols;    /* of x; must equal eq_tensor_cols(w) */
    const float *x; /* must not overlap y */
    size_t x_stride;
    float *y; /* rows x eq_tensor_rows(w) */
    size_t y_stride;
    const float *addend;  /* NULL, y itself, or an array that does not overlap y */
    size_t addend_stride; /* 0 adds the same row to every row */
} eq_matmul_args;

EQ_API eq_status eq_matmul(const eq_tensor *w, const eq_matmul_args *args, int threads,
                           eq_error *error);

/* The `edgequant` program: info, selftest and bench. Returns its exit code. */
EQ_API int eq_main(int argc, const char *const *argv);

#ifdef __cplusplus
}
#endif
#endif
