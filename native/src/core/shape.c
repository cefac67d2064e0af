#include "core/shape.h"

#include "core/error.h"
#include "core/panel.h"

const char *eq_type_name(eq_type type) {
    const eq_format *f = eq_format_of(type);
    return f ? f->name : NULL;
}

eq_status eq_gguf_size(eq_type type, size_t rows, size_t cols, size_t *size, eq_error *error) {
    /* With this limit, no count of bytes or floats overflows, even with padding. */
    const size_t limit = SIZE_MAX / 16;
    const eq_format *f = eq_format_of(type);
    EQ_TRY(eq_check_pointer("size", size, 1, 1, error));
    if (!f) return eq_fail(error, EQ_ERROR_TYPE, "GGUF type %d is not supported", (int)type);
    if (cols % f->block)
        return eq_fail(error, EQ_ERROR_SHAPE, "%s needs a multiple of %d columns, not %zu", f->name,
                       f->block, cols);
    if (rows > limit || cols > limit / (rows + EQ_PANEL))
        return eq_fail(error, EQ_ERROR_SHAPE, "a %zu x %zu matrix is too large", rows, cols);
    *size = rows * eq_row_bytes(f, cols);
    return EQ_OK;
}

eq_status eq_check_blocks(eq_type type, const void *blocks, size_t size, size_t rows, size_t cols,
                          eq_error *error) {
    size_t expected = 0;
    EQ_TRY(eq_gguf_size(type, rows, cols, &expected, error));
    if (size != expected)
        return eq_fail(error, EQ_ERROR_SHAPE, "a %zu x %zu %s matrix takes %zu bytes, not %zu",
                       rows, cols, eq_type_name(type), expected, size);
    return eq_check_pointer("blocks", blocks, size, 1, error);
}
