#ifndef EQ_MATMUL_H
#define EQ_MATMUL_H

#include "core/kernels.h"

/* A checked matmul that is not empty, on at most `threads` (1 or more). Fails only for lack of
 * memory. */
eq_status eq_matmul_with(const eq_kernels *kernels, const eq_tensor *w, const eq_matmul_args *args,
                         int threads, eq_error *error);

#endif
