/* Tensors in memory that the caller supplies. Nothing is checked, and `threads` is 1 or more. */
#ifndef EQ_TENSOR_H
#define EQ_TENSOR_H

#include "core/kernels.h"

/* A tensor's record lies at the start of its memory, and its data this far in. */
enum { EQ_TENSOR_RECORD = 2 * EQ_CACHE_LINE };
_Static_assert(sizeof(eq_tensor) <= EQ_TENSOR_RECORD, "the record must end before the data");

/* A record with all but its pointers. */
eq_tensor eq_tensor_layout(eq_type type, size_t rows, size_t cols);
/* Packs GGUF's blocks into `memory`, which has EQ_TENSOR_RECORD + layout->memory bytes. */
eq_tensor *eq_tensor_fill(void *memory, const eq_tensor *layout, const void *blocks, int threads);

void eq_dequantize_with(const eq_kernels *kernels, const eq_tensor *w, size_t first_row,
                        size_t rows, float *values, int threads);

#endif
