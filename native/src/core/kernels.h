/* The matmul kernels that an instruction set supplies. */
#ifndef EQ_KERNELS_H
#define EQ_KERNELS_H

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
    /* Quantizes one row for weights of format `f`, writing step i to out[i * stride]. */
    void (*quantize_activations)(const eq_format *f, const float *x, size_t steps,
                                 eq_activations *out, size_t stride);
    /* NULL, or rearranges an even row of a batch and the next, in place, for `multiply`. */
    void (*pair_activations)(const eq_format *f, eq_activations *even_row, size_t steps,
                             size_t stride);
    struct {
        void (*multiply)(const eq_product *product);
        void (*dequantize_row)(const eq_tensor *w, size_t row, float *values);
    } by_type[EQ_BF16 + 1];
} eq_kernels;

/* Ends a file that has defined multiply_quantized, multiply_float and dequantize_row, each taking a
 * format first: specialises them for every format and fills in the table. */
#define EQ_DEFINE_KERNELS(symbol, quantize_activations, pair_activations)                          \
    EQ_EACH_FORMAT(EQ_SPECIALISE)                                                                  \
    const eq_kernels symbol = {                                                                    \
        quantize_activations, pair_activations, {EQ_EACH_FORMAT(EQ_LIST_KERNELS)}}
#define EQ_SPECIALISE(NAME)                                                                        \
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

/* Writes a row's w->cols floats. Nothing is checked. */
EQ_INLINE void eq_dequantize_row(const eq_kernels *kernels, const eq_tensor *w, size_t row,
                                 float *values) {
    kernels->by_type[w->type].dequantize_row(w, row, values);
}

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
