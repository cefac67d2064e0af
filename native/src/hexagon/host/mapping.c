/* Which buffers the DSP sees. The host keeps the table, since mapping from the DSP's side takes
 * constants that only the SDK has. */
#include "hexagon/host/buffer.h"

static uint64_t batch; /* a buffer whose last_batch differs is idle */

static bool call(eq_method method, eq_buffer *b, eq_reply *reply) {
    return eq_rpc_call(method, (eq_rpc_argument){&b->remote, sizeof b->remote},
                       (eq_rpc_argument){0}, reply);
}

void eq_unmap_buffer(eq_buffer *b) {
    if (b->remote.extended_address) call(EQ_METHOD_UNMAP_EXTENDED, b, &(eq_reply){0});
    eq_rpc_unmap(b->data, &b->remote);
    b->remote.extended_address = 0;
    b->mapped = false;
}

static void evict(eq_buffer *b) {
    eq_unmap_buffer(b);
    eq_session.counts.evictions++;
}

/* Evicts the buffers that have been idle longest, until the batch's fit. Extended ones take no room
 * in the window, so they go only when the table is full. */
static bool make_room(void) {
    for (;;) {
        uint64_t bytes = 0, slots = 0;
        for (const eq_buffer *b = eq_buffers; b; b = b->next)
            if (b->mapped || b->last_batch == batch) bytes += eq_window_bytes(b), slots++;
        const bool window_full = bytes > eq_session.window;
        if (!window_full && slots <= EQ_MOST_MAPPINGS) return true;
        eq_buffer *oldest = NULL;
        for (eq_buffer *b = eq_buffers; b; b = b->next)
            if (b->mapped && b->last_batch != batch && !(window_full && b->extended) &&
                (!oldest || b->last_batch < oldest->last_batch))
                oldest = b;
        if (!oldest) return false;
        evict(oldest);
    }
}

static bool map_extended(eq_buffer *b) {
    eq_reply reply = {0};
    if (!eq_rpc_map(b->data, &b->remote, EQ_MAP_EXTENDED_LATER) &&
        !eq_rpc_map(b->data, &b->remote, EQ_MAP_EXTENDED))
        return false;
    if (call(EQ_METHOD_MAP_EXTENDED, b, &reply)) b->remote.extended_address = reply.address;
    if (!b->remote.extended_address) eq_rpc_unmap(b->data, &b->remote);
    return b->remote.extended_address;
}

/* Largest first, while the gaps are widest. */
static bool map_the_rest(eq_buffer *const *buffers, size_t count) {
    while (make_room()) {
        eq_buffer *b = NULL;
        for (size_t i = 0; i < count; i++)
            if (!buffers[i]->mapped && (!b || buffers[i]->remote.size > b->remote.size))
                b = buffers[i];
        if (!b) return true;
        if (b->extended) /* one that is refused gets its turn again, for the window */
            b->mapped = b->extended = map_extended(b);
        else if (!(b->mapped = eq_rpc_map(b->data, &b->remote, EQ_MAP_NOW)))
            return false;
        eq_session.counts.mappings += b->mapped;
    }
    return false;
}

bool eq_map_buffers(eq_buffer *const *buffers, size_t count) {
    batch++;
    for (size_t i = 0; i < count; i++) buffers[i]->last_batch = batch;
    if (map_the_rest(buffers, count)) return true;
    /* The window has room, but not in one piece: empty it and start again. */
    eq_session.counts.defragmentations++;
    for (eq_buffer *b = eq_buffers; b; b = b->next)
        if (b->mapped && !b->extended) evict(b);
    return map_the_rest(buffers, count);
}
