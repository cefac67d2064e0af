/* Notes which arrays a batch touches. */
#include <stdlib.h>

#include "hexagon/host/batch.h"

/* Arrays are mostly used again soon, and missing one that is not costs only a copy. */
enum { LOOK_BACK = 48, LARGEST_STAGED = 256 << 20 };

static bool within(eq_span inner, eq_span outer) {
    return inner.start >= outer.start && inner.end <= outer.end;
}

/* A buffer counts once, however many operands lie in it. */
static bool use_buffer(eq_batch *batch, eq_buffer *buffer) {
    for (size_t i = 1; i < batch->level.buffers; i++)
        if (batch->buffers[i] == buffer) return true;
    if (batch->level.buffers == EQ_MOST_MAPPINGS) return false;
    batch->buffers[batch->level.buffers++] = buffer;
    return true;
}

static bool use_staging(eq_batch *batch, eq_access *access) {
    const size_t count = batch->level.accesses;
    bool counted = false;
    for (size_t i = count - eq_min(count, LOOK_BACK); i < count; i++) {
        const eq_access *earlier = &batch->accesses[i];
        if (!within(access->span, earlier->span)) continue;
        counted = true;
        access->known |= !earlier->rows && eq_is_dense(&earlier->view);
    }
    if (!counted) batch->level.staging += access->span.end - access->span.start + 2 * EQ_VECTOR;
    return batch->level.staging <= LARGEST_STAGED;
}

bool eq_touch(eq_batch *batch, const eq_view *view, eq_direction direction) {
    if (!view->type) return true;
    if (batch->level.accesses == EQ_MOST_ACCESSES || !eq_item_count(view)) return false;
    for (int d = 0; d < EQ_DIMS; d++)
        if (view->size[d] > 1 && view->stride[d] < 0) return false;
    eq_access access = {.view = *view, .span = eq_span_of(view), .direction = direction};
    eq_buffer *buffer = eq_buffer_holding(access.span);
    access.staged = !buffer;
    if (buffer ? direction != EQ_READ || !use_buffer(batch, buffer) : !use_staging(batch, &access))
        return false;
    batch->accesses[batch->level.accesses++] = access;
    return true;
}

uint32_t *eq_touch_rows(eq_batch *batch, const eq_view *view, eq_direction direction, size_t rows) {
    const size_t first = batch->level.row_offsets;
    if (rows > EQ_MOST_ROW_OFFSETS - first || !eq_touch(batch, view, direction)) return NULL;
    eq_access *access = &batch->accesses[batch->level.accesses - 1];
    access->first_row = (uint32_t)first;
    access->rows = (uint32_t)rows;
    batch->level.row_offsets += rows;
    return batch->row_offsets + first;
}

void *eq_batch_memory(eq_batch *batch, size_t size, eq_direction direction) {
    const size_t words = eq_ceil_div(size, sizeof(float));
    void *memory = size <= LARGEST_STAGED ? malloc(words * sizeof(float)) : NULL;
    eq_view view = eq_dense_view(EQ_VIEW_F32, NULL, (int64_t)words, 1, 1, 1);
    if ((view.data = memory) && eq_touch(batch, &view, direction)) {
        batch->accesses[batch->level.accesses - 1].owned = true;
        return memory;
    }
    free(memory);
    return NULL;
}

bool eq_is_settled(const eq_batch *batch, const eq_view *view) {
    const eq_span span = eq_span_of(view);
    for (size_t i = 0; span.end && i < batch->level.accesses; i++) {
        const eq_access *a = &batch->accesses[i];
        if (a->direction == EQ_WRITE && a->span.start < span.end && span.start < a->span.end)
            return false;
    }
    return true;
}
