#include "hexagon/host/buffer.h"

#include <stdlib.h>

#include "core/error.h"

enum { WINDOW_UNIT = 64 << 10, EXTENDED_UNIT = 2 << 20 };

eq_buffer *eq_buffers;

eq_status eq_check_mappable(size_t size, bool extended, eq_error *error) {
    const size_t unit = extended ? EXTENDED_UNIT : WINDOW_UNIT;
    const size_t room = extended ? UINT32_MAX : eq_session.window - EQ_LEAST_STAGING;
    const size_t largest = eq_min(room, eq_dsp.largest_allocation) / unit * unit;
    if (size <= largest) return EQ_OK;
    const char *limit = eq_dsp.largest_allocation < room ? "rpcmem_alloc"
                        : extended                       ? "one extended mapping"
                                                         : "the DSP's 32-bit window";
    return eq_fail(error, EQ_ERROR_MEMORY,
                   "a buffer of %zu bytes can never be mapped: %s holds at most %zu; split it, or "
                   "choose a CPU path with EDGEQUANT_PATH",
                   size, limit, largest);
}

eq_status eq_new_buffer(size_t size, bool read_only, eq_buffer **result, eq_error *error) {
    eq_buffer buffer = {.size = size, .owners = 1, .extended = read_only && eq_session.dma64};
    EQ_TRY(eq_check_mappable(size, buffer.extended, error));
    buffer.remote.size =
        (uint32_t)eq_round_up(size ? size : 1, buffer.extended ? EXTENDED_UNIT : WINDOW_UNIT);
    buffer.next = eq_buffers;
    buffer.data = eq_rpc_allocate(buffer.remote.size, &buffer.remote.fd);
    if (!buffer.data || !(*result = malloc(sizeof buffer))) {
        if (buffer.data) eq_rpc_free(buffer.data);
        return eq_fail(error, EQ_ERROR_MEMORY, "no shared memory for a buffer of %zu bytes", size);
    }
    *(eq_buffers = *result) = buffer;
    return EQ_OK;
}

void eq_release_buffer(eq_buffer *buffer) {
    if (!buffer || --buffer->owners) return;
    eq_buffer **link = &eq_buffers;
    while (*link != buffer) link = &(*link)->next;
    *link = buffer->next;
    if (buffer->mapped) eq_unmap_buffer(buffer);
    eq_rpc_free(buffer->data);
    free(buffer);
}

eq_buffer *eq_buffer_holding(eq_span span) {
    for (eq_buffer *b = eq_buffers; b; b = b->next)
        if (span.start >= (uintptr_t)b->data && span.end <= (uintptr_t)b->data + b->size) return b;
    return NULL;
}

void eq_flush_writes(eq_buffer *b) {
    if (!b->written_end) return;
    eq_flush(b->data + b->written_start, b->written_end - b->written_start);
    b->written_end = 0;
    eq_session.counts.flushes++;
}

/* One range is kept. A write far from it has it flushed now, to spare all that lies between. */
void eq_note_write(eq_buffer *b, size_t start, size_t end) {
    enum { NEAR = 4096 };
    if (start > b->written_end + NEAR || end + NEAR < b->written_start) eq_flush_writes(b);
    b->written_start = b->written_end ? eq_min(b->written_start, start) : start;
    if (end > b->written_end) b->written_end = end;
}

eq_status eq_buffer_create(size_t size, eq_buffer **buffer, eq_error *error) {
    EQ_TRY(eq_check_pointer("buffer", buffer, 1, 1, error));
    *buffer = NULL;
    if (eq_dsp_obstacle()) return eq_fail(error, EQ_ERROR_PATH, "no DSP: %s", eq_dsp_obstacle());
    eq_lock_session();
    const eq_status status = eq_new_buffer(size, true, buffer, error);
    eq_unlock_session();
    return status;
}

eq_buffer *eq_buffer_clone(eq_buffer *buffer) {
    eq_lock_session();
    if (buffer) buffer->owners++;
    eq_unlock_session();
    return buffer;
}

void eq_buffer_free(eq_buffer *buffer) {
    eq_lock_session();
    eq_release_buffer(buffer);
    eq_unlock_session();
}

void *eq_buffer_data(const eq_buffer *buffer) {
    return buffer ? buffer->data : NULL;
}

void eq_buffer_written(eq_buffer *buffer, size_t offset, size_t size) {
    if (!buffer || !size || offset >= buffer->size) return;
    eq_lock_session();
    eq_note_write(buffer, offset, offset + eq_min(size, buffer->size - offset));
    eq_unlock_session();
}
