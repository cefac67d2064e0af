/* The dispatch table. A path is the set of kernels for one instruction set. */
#ifndef EQ_PATH_H
#define EQ_PATH_H

#include "core/activations.h"

enum { EQ_BATCH = 64 }; /* the most rows of activations in one kernel call */

/* One kernel call: a panel of weights times up to EQ_BATCH rows of activations. */
typedef struct {
    eq_panel panel;
    size_t width;                      /* rows of the panel that exist, which are columns of y */
    eq_matmul_args args;               /* for these rows and columns only */
    const eq_activations *activations; /* [step][row]; float formats read args.x instead */
} eq_product;

typedef struct {
    void (*multiply)(const eq_product *product);
    void (*dequantize_row)(const eq_tensor *w, size_t row, float *values);
} eq_kernels;

/* Hardware that takes whole matmuls off a path's hands. */
typedef struct {
    /* Fails for a bad value in one of its environment variables. */
    eq_status (*check_settings)(eq_error *error);
    /* Why it cannot be used, or NULL once it has passed a known-answer check. */
    const char *(*obstacle)(void);
    /* False, with y untouched, leaves the matmul to the path's own kernels. */
    bool (*matmul)(const eq_tensor *w, const eq_matmul_args *args, int threads);
} eq_offload;

typedef struct {
    const char *name;
    unsigned needs; /* eq_cpu_feature bits */
    /* Quantizes one row for weights of format `f`, writing step i to out[i * stride]. */
    void (*quantize_activations)(const eq_format *f, const float *x, size_t steps,
                                 eq_activations *out, size_t stride);
    eq_kernels kernels[EQ_BF16 + 1]; /* by eq_type */
    const eq_offload *offload;
    /* NULL, or rearranges an even row of a batch and the next, in place, for the path's kernels. */
    void (*pair_activations)(const eq_format *f, eq_activations *even_row, size_t steps,
                             size_t stride);
} eq_path;

/* Ends a path's file, which has defined multiply_quantized, multiply_float and dequantize_row,
 * each taking a format first: specialises them for every format and fills in the table. */
#define EQ_DEFINE_PATH(symbol, name, needs, quantize_activations)                                  \
    EQ_EACH_FORMAT(EQ_DEFINE_KERNELS)                                                              \
    EQ_DEFINE_OFFLOADING_PATH(symbol, name, needs, quantize_activations, NULL)
/* One more path with the same kernels. */
#define EQ_DEFINE_OFFLOADING_PATH(symbol, name, needs, quantize_activations, offload)              \
    const eq_path symbol = {                                                                       \
        name, needs, quantize_activations, {EQ_EACH_FORMAT(EQ_LIST_KERNELS)}, offload, NULL}
#define EQ_DEFINE_KERNELS(NAME)                                                                    \
    static void multiply_##NAME(const eq_product *product) {                                       \
        if (eq_is_float(&eq_format_##NAME))                                                        \
            multiply_float(&eq_format_##NAME, product);                                            \
        else                                                                                       \
            multiply_quantized(&eq_format_##NAME, product);                                        \
    }                                                                                              \
    static void dequantize_##NAME(const eq_tensor *w, size_t row, float *values) {                 \
        dequantize_row(&eq_format_##NAME, w, row, values);                                         \
    }
#define EQ_LIST_KERNELS(NAME) [EQ_##NAME] = {multiply_##NAME, dequantize_##NAME},

extern const eq_path eq_path_reference, eq_path_avx2, eq_path_avx512_vnni, eq_path_neon,
    eq_path_neon_dotprod, eq_path_neon_i8mm, eq_path_rvv, eq_path_ime1, eq_path_ime2;

/* The paths in this build, fastest first; NULL past the last. */
const eq_path *eq_built_path(size_t index);
bool eq_path_runs_here(const eq_path *path);
/* Fails only if EDGEQUANT_PATH names a path that cannot run. */
eq_status eq_active_path(const eq_path **path, eq_error *error);

/* Writes a row's w->cols floats. Nothing is checked. */
EQ_INLINE void eq_dequantize_row(const eq_path *path, const eq_tensor *w, size_t row,
                                 float *values) {
    path->kernels[w->type].dequantize_row(w, row, values);
}

/* eq_matmul without its checks, on at most `threads` (1 or more). Fails only for lack of memory. */
eq_status eq_matmul_on(const eq_path *path, const eq_tensor *w, const eq_matmul_args *args,
                       int threads, eq_error *error);

/* The same matmul for some of its rows, and its outputs from `first_output` on. */
EQ_INLINE eq_matmul_args eq_slice(eq_matmul_args args, size_t first_row, size_t most_rows,
                                  size_t first_output) {
    args.rows = eq_min(most_rows, args.rows - first_row);
    if (args.cols) args.x += first_row * args.x_stride;
    args.y += first_row * args.y_stride + first_output;
    if (args.addend) args.addend += first_row * args.addend_stride + first_output;
    return args;
}

/* Writes a finished row of a product to y, with its addend. */
EQ_INLINE void eq_store_sums(const eq_product *p, size_t row, const float *sums) {
    float *y = p->args.y + row * p->args.y_stride;
    if (p->args.addend) {
        const float *addend = p->args.addend + row * p->args.addend_stride;
        for (size_t i = 0; i < p->width; i++) y[i] = sums[i] + addend[i];
    } else {
        for (size_t i = 0; i < p->width; i++) y[i] = sums[i];
    }
}

#endif
