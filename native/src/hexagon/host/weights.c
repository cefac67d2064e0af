/* Tensors in buffers. A model has hundreds and the DSP only 64 mappings, so they share buffers,
 * which grow with the amount that is already stored. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "hexagon/hexagon.h"
#include "hexagon/host/buffer.h"

enum { LEAST_POOL = 8 << 20, LARGEST_POOL = 512 << 20 };

/* Takes the first `size` free bytes that start from `lowest` to `highest`. NULL if there are none.
 */
static uint8_t *reserve(eq_buffer *b, size_t size, size_t lowest, size_t highest) {
    eq_extent **link = &b->tensors, *extent;
    size_t start = lowest;
    for (; *link && (*link)->start < start + size; link = &(*link)->next)
        if ((*link)->end > start) start = eq_round_up((*link)->end, EQ_VECTOR);
    if (start > highest || start + size > b->size || !(extent = malloc(sizeof *extent)))
        return NULL;
    *extent = (eq_extent){start, start + size, *link};
    *link = extent;
    b->owners++;
    return b->data + start;
}

static void *allocate(size_t size) {
    size_t stored = 0;
    for (eq_buffer *b = eq_buffers; b; b = b->next) {
        void *memory = b->pooled ? reserve(b, size, 0, SIZE_MAX) : NULL;
        if (memory) return memory;
        if (b->pooled) stored += b->size;
    }
    /* Several must fit in the window at once. */
    const size_t usual =
        eq_min(eq_min(LEAST_POOL + stored / 4, LARGEST_POOL), eq_session.window / 8);
    eq_buffer *pool;
    if (eq_new_buffer(size > usual ? size : usual, true, &pool, NULL) != EQ_OK) return NULL;
    pool->pooled = true;
    void *memory = reserve(pool, size, 0, 0);
    /* The first small pool stays, so that short-lived tensors do not map one each. */
    if (stored || size > usual) eq_release_buffer(pool);
    return memory;
}

void eq_close_pools(void) {
    for (eq_buffer *b = eq_buffers, *next; b; b = next) {
        next = b->next;
        if (!b->pooled) continue;
        b->pooled = false;
        size_t tensors = 0;
        for (const eq_extent *extent = b->tensors; extent; extent = extent->next) tensors++;
        if ((size_t)b->owners > tensors) eq_release_buffer(b);
    }
}

static eq_status allocate_tensor(size_t size, void **memory, eq_error *error) {
    if (!eq_dsp_wants_tensors()) return EQ_OK;
    eq_lock_session();
    const eq_status status = eq_check_mappable(size, eq_session.dma64, error);
    if (status == EQ_OK && !eq_dsp.lost) *memory = allocate(size);
    eq_unlock_session();
    return status;
}

static eq_buffer *buffer_of(const void *memory) {
    return eq_buffer_holding((eq_span){(uintptr_t)memory, (uintptr_t)memory + 1});
}

static void tensor_written(const void *memory, size_t size) {
    eq_lock_session();
    eq_buffer *b = buffer_of(memory);
    const size_t start = b ? (size_t)((const uint8_t *)memory - b->data) : 0;
    if (b) eq_note_write(b, start, start + size);
    eq_unlock_session();
}

static bool free_tensor(void *memory) {
    eq_lock_session();
    eq_buffer *b = buffer_of(memory);
    if (b) {
        eq_extent **link = &b->tensors;
        while (b->data + (*link)->start != memory) link = &(*link)->next;
        eq_extent *extent = *link;
        *link = extent->next;
        free(extent);
        eq_release_buffer(b);
    }
    eq_unlock_session();
    return b;
}

const eq_tensor_allocator eq_hexagon_allocator = {allocate_tensor, tensor_written, free_tensor};

eq_status eq_buffer_place(eq_buffer *buffer, size_t offset, const eq_tensor *tensor,
                          eq_tensor **copy, eq_error *error) {
    _Static_assert(sizeof *tensor <= EQ_VECTOR, "a tensor's record lies before its data");
    EQ_TRY(eq_check_pointer("copy", copy, 1, 1, error));
    *copy = NULL;
    EQ_TRY(eq_check_pointer("buffer", buffer, 1, 1, error));
    EQ_TRY(eq_check_pointer("tensor", tensor, 1, 1, error));
    const size_t size = EQ_VECTOR + tensor->memory;
    if (offset % EQ_VECTOR)
        return eq_fail(error, EQ_ERROR_ARGUMENT, "the offset %zu is no multiple of 128", offset);
    eq_lock_session();
    uint8_t *memory = offset < buffer->size ? reserve(buffer, size, offset, offset) : NULL;
    eq_unlock_session();
    if (!memory)
        return eq_fail(error, EQ_ERROR_MEMORY, "%zu bytes at %zu are not free in a buffer of %zu",
                       size, offset, buffer->size);
    *(*copy = (eq_tensor *)memory) = *tensor;
    (*copy)->data = memcpy(memory + EQ_VECTOR, tensor->data, tensor->memory);
    (*copy)->headers = (*copy)->data + (tensor->headers - tensor->data);
    eq_buffer_written(buffer, offset, size);
    return EQ_OK;
}
