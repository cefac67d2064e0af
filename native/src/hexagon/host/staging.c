/* The DSP cannot see ordinary memory, so arrays pass through a staging buffer. Arrays that overlap
 * on the host overlap there in the same way. Gaps between rows are neither read nor written. */
#include <stdlib.h>
#include <string.h>

#include "hexagon/host/batch.h"

size_t eq_staging_size(const eq_batch *batch) {
    size_t size = EQ_LEAST_STAGING;
    while (size < batch->level.staging) size *= 2;
    return size;
}

static void copy_run(const eq_batch *batch, const eq_access *a, size_t offset, size_t size) {
    uint8_t *host = (uint8_t *)a->view.data + offset;
    uint8_t *shared = batch->buffers[0]->data + a->staging_offset + offset;
    if (a->direction == EQ_READ) memcpy(shared, host, size);
    eq_flush(shared, size);
    if (a->direction == EQ_WRITE) memcpy(host, shared, size);
}

static void copy_array(const eq_batch *batch, const eq_access *a) {
    eq_view v = a->view;
    int64_t run = eq_item_size(v.type);
    for (const uint32_t *row = batch->row_offsets + a->first_row, *end = row + a->rows; row < end;
         row++)
        if (*row != EQ_NO_ROW) copy_run(batch, a, *row, (size_t)(run * v.size[0]));
    if (a->rows) return;
    /* Dimensions that continue one another, in any order, make one run of bytes. */
    for (int tries = 0; tries < EQ_DIMS * EQ_DIMS; tries++) {
        const int d = tries % EQ_DIMS;
        if (v.stride[d] == run) run *= v.size[d], v.size[d] = 1;
        if (v.stride[d] == 0) v.size[d] = 1;
    }
    eq_place at = {0, 0, 0};
    for (int64_t rows = eq_row_count(&v); rows--; eq_next_place(&v, &at)) {
        const int64_t start = (const char *)eq_row(&v, at) - (const char *)v.data;
        for (int64_t i = 0; i < v.size[0]; i++)
            copy_run(batch, a, (size_t)(start + i * v.stride[0]), (size_t)run);
    }
}

static int by_address(const void *first, const void *second) {
    const uintptr_t a = (*(eq_access *const *)first)->span.start;
    const uintptr_t b = (*(eq_access *const *)second)->span.start;
    return (a > b) - (a < b);
}

static void lay_out(eq_access **sorted, size_t count) {
    eq_span region = {0, 0};
    size_t base = 0;
    for (size_t i = 0; i < count; i++) {
        const eq_span span = sorted[i]->span;
        if (span.start >= region.end) {
            base = eq_round_up(base + (region.end - region.start), EQ_VECTOR);
            region = span;
        }
        if (span.end > region.end) region.end = span.end;
        sorted[i]->staging_offset = base + (span.start - region.start);
    }
}

static void locate(const eq_batch *batch, eq_access *const *sorted, size_t count, uintptr_t origin,
                   eq_stream *stream) {
    for (uint32_t i = 1; i < batch->level.buffers; i++) {
        const uintptr_t offset = origin - (uintptr_t)batch->buffers[i]->data;
        if (offset >= batch->buffers[i]->size) continue;
        stream->buffer = i;
        stream->offset = (uint32_t)offset;
        return;
    }
    /* The last array to start at or before it is in the same region. */
    for (; count > 1; count -= count / 2)
        if (sorted[count / 2]->span.start <= origin) sorted += count / 2;
    stream->buffer = 0;
    stream->offset = (uint32_t)((*sorted)->staging_offset + (origin - (*sorted)->span.start));
}

void eq_stage(eq_batch *batch) {
    eq_access *sorted[EQ_MOST_ACCESSES];
    size_t count = 0;
    for (size_t i = 0; i < batch->level.accesses; i++)
        if (batch->accesses[i].staged) sorted[count++] = &batch->accesses[i];
    qsort(sorted, count, sizeof *sorted, by_address);
    lay_out(sorted, count);
    for (size_t i = 0; i < count; i++)
        if (sorted[i]->direction == EQ_READ && !sorted[i]->known) copy_array(batch, sorted[i]);
    for (size_t job = 0; job < batch->level.jobs; job++)
        for (int s = 0; s < EQ_JOB_STREAMS; s++) {
            eq_stream *stream = &batch->request->jobs[job].streams[s];
            if (stream->type)
                locate(batch, sorted, count, (uintptr_t)batch->origins[job][s], stream);
        }
}

void eq_unstage(const eq_batch *batch) {
    for (size_t i = 0; i < batch->level.accesses; i++)
        if (batch->accesses[i].direction == EQ_WRITE) copy_array(batch, &batch->accesses[i]);
}
