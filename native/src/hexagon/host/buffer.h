/* Buffers that the DSP can map. Callers hold the session's lock. */
#ifndef EQ_HEXAGON_BUFFER_H
#define EQ_HEXAGON_BUFFER_H

#include "hexagon/host/session.h"
#include "ops/view.h"

enum { EQ_LEAST_STAGING = 1 << 20 };

/* The bytes that a tensor takes. */
typedef struct eq_extent {
    size_t start, end;
    struct eq_extent *next;
} eq_extent;

struct eq_buffer {
    uint8_t *data;
    size_t size; /* as asked for; remote.size is rounded up */
    eq_remote_buffer remote;
    size_t owners;
    bool pooled;   /* eq_tensor_create may put tensors in it */
    bool extended; /* it is, or will be, mapped above 4 GiB */
    bool mapped;
    uint64_t last_batch;
    size_t written_start, written_end; /* not flushed yet */
    eq_extent *tensors;                /* in order */
    eq_buffer *next;
};

extern eq_buffer *eq_buffers;

/* With one owner. Only a buffer that the DSP does not write can be extended. */
eq_status eq_new_buffer(size_t size, bool read_only, eq_buffer **buffer, eq_error *error);
eq_status eq_check_mappable(size_t size, bool extended, eq_error *error);
void eq_release_buffer(eq_buffer *buffer);
/* No new tensor goes where others are now. Each of these buffers ends with its last tensor. */
void eq_close_pools(void);
/* The buffer that holds all of a span, or NULL. */
eq_buffer *eq_buffer_holding(eq_span span);
void eq_note_write(eq_buffer *buffer, size_t start, size_t end);
void eq_flush_writes(eq_buffer *buffer);

/* Maps a batch's buffers, and evicts others as needed. False if they cannot all be mapped. */
bool eq_map_buffers(eq_buffer *const *buffers, size_t count);
void eq_unmap_buffer(eq_buffer *buffer);

EQ_INLINE uint64_t eq_window_bytes(const eq_buffer *buffer) {
    return buffer->extended ? 0 : buffer->remote.size;
}

EQ_INLINE size_t eq_round_up(size_t size, size_t unit) {
    return eq_ceil_div(size, unit) * unit;
}

#endif
