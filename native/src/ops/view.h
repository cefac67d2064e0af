/* Addressing and comparing views. It needs no libc, so any back end can include it. */
#ifndef EQ_VIEW_H
#define EQ_VIEW_H

#include "core/half.h"
#include "edgequant_ops.h"

/* The indices of a row: those of dimensions 1 to 3. */
typedef struct {
    int64_t i1, i2, i3;
} eq_place;

EQ_INLINE int64_t eq_item_size(uint32_t type) {
    if (type == EQ_VIEW_F16 || type == EQ_VIEW_BF16) return 2;
    return type == EQ_VIEW_F64 || type == EQ_VIEW_I64 ? 8 : 4;
}

EQ_INLINE int64_t eq_row_count(const eq_view *v) {
    return v->size[1] * v->size[2] * v->size[3];
}

EQ_INLINE int64_t eq_item_count(const eq_view *v) {
    return v->size[0] * eq_row_count(v);
}

EQ_INLINE eq_place eq_place_of(const eq_view *v, int64_t row) {
    if (row < v->size[1]) return (eq_place){row, 0, 0};
    const int64_t plane = row / v->size[1];
    return (eq_place){row % v->size[1], plane % v->size[2], plane / v->size[2]};
}

EQ_INLINE void eq_next_place(const eq_view *v, eq_place *at) {
    if (++at->i1 < v->size[1]) return;
    at->i1 = 0;
    if (++at->i2 < v->size[2]) return;
    at->i2 = 0;
    at->i3++;
}

EQ_INLINE void *eq_row_at(const eq_view *v, int64_t i1, int64_t i2, int64_t i3) {
    /* In integers, because an empty array may be NULL. */
    const int64_t offset = i1 * v->stride[1] + i2 * v->stride[2] + i3 * v->stride[3];
    return (void *)((uintptr_t)v->data + (uintptr_t)offset);
}

EQ_INLINE void *eq_row(const eq_view *v, eq_place at) {
    return eq_row_at(v, at.i1, at.i2, at.i3);
}

EQ_INLINE int64_t eq_wrap(int64_t index, int64_t size) {
    return index < size ? index : size == 1 ? 0 : index % size;
}

/* The row of a view that repeats to fill a larger shape. */
EQ_INLINE void *eq_repeated_row(const eq_view *v, eq_place at) {
    return eq_row_at(v, eq_wrap(at.i1, v->size[1]), eq_wrap(at.i2, v->size[2]),
                     eq_wrap(at.i3, v->size[3]));
}

EQ_INLINE float eq_read_float(uint32_t type, const void *item) {
    if (type == EQ_VIEW_F32) return *(const float *)item;
    if (type == EQ_VIEW_F64) return (float)*(const double *)item;
    const uint16_t bits = *(const uint16_t *)item;
    return type == EQ_VIEW_F16 ? eq_half_to_float(bits) : eq_bfloat_to_float(bits);
}

EQ_INLINE void eq_write_float(uint32_t type, void *item, float value) {
    if (type == EQ_VIEW_F32)
        *(float *)item = value;
    else
        *(uint16_t *)item =
            type == EQ_VIEW_F16 ? eq_float_to_half(value) : eq_float_to_bfloat(value);
}

EQ_INLINE int64_t eq_read_index(const eq_view *v, int64_t i0, int64_t i1, int64_t i2) {
    const char *item = (const char *)eq_row_at(v, i1, i2, 0) + i0 * v->stride[0];
    return v->type == EQ_VIEW_I32 ? *(const int32_t *)item : *(const int64_t *)item;
}

/* Indices are checked before a run, but an operator or another thread may overwrite them. */
EQ_INLINE bool eq_in_range(int64_t index, int64_t size) {
    return index >= 0 && index < size;
}

EQ_INLINE void eq_swap_dimensions(eq_view *v, int a, int b) {
    const int64_t size = v->size[a], stride = v->stride[a];
    v->size[a] = v->size[b], v->stride[a] = v->stride[b];
    v->size[b] = size, v->stride[b] = stride;
}

/* The addresses that a view lies between. */
typedef struct {
    uintptr_t start, end;
} eq_span;

EQ_INLINE eq_span eq_span_of(const eq_view *v) {
    if (!v->type || v->type == EQ_VIEW_WEIGHTS || !eq_item_count(v)) return (eq_span){0, 0};
    eq_span span = {(uintptr_t)v->data, (uintptr_t)v->data + (uintptr_t)eq_item_size(v->type)};
    for (int d = 0; d < EQ_DIMS; d++)
        *(v->stride[d] < 0 ? &span.start : &span.end) +=
            (uintptr_t)((v->size[d] - 1) * v->stride[d]);
    return span;
}

EQ_INLINE bool eq_views_overlap(const eq_view *a, const eq_view *b) {
    const eq_span first = eq_span_of(a), second = eq_span_of(b);
    return first.start < second.end && second.start < first.end;
}

/* Whether the first `dims` dimensions name the same items. */
EQ_INLINE bool eq_views_match(const eq_view *a, const eq_view *b, int dims) {
    for (int d = 0; d < dims; d++)
        if (a->size[d] != b->size[d] || (a->size[d] > 1 && a->stride[d] != b->stride[d]))
            return false;
    return a->data == b->data && a->type == b->type;
}

EQ_INLINE bool eq_rows_are_dense(const eq_view *v) {
    return v->size[0] < 2 || v->stride[0] == eq_item_size(v->type);
}

EQ_INLINE bool eq_is_dense(const eq_view *v) {
    int64_t expected = eq_item_size(v->type);
    for (int d = 0; d < EQ_DIMS; expected *= v->size[d++])
        if (v->size[d] > 1 && v->stride[d] != expected) return false;
    return true;
}

#endif
