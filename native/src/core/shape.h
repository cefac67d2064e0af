#ifndef EQ_SHAPE_H
#define EQ_SHAPE_H

#include "core/format.h"

/* Checks that `blocks` and `size` are a rows x cols matrix of `type`, as GGUF stores it. */
eq_status eq_check_blocks(eq_type type, const void *blocks, size_t size, size_t rows, size_t cols,
                          eq_error *error);

EQ_INLINE size_t eq_row_bytes(const eq_format *f, size_t cols) {
    return cols / f->block * f->bytes;
}

#endif
