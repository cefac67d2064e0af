/* The library's one export, which FastRPC calls for every method. */
#include "hexagon/dsp/extended.h"
#include "hexagon/dsp/services.h"
#include "hexagon/dsp/workers.h"

enum { BAD_PARAMETER = 14, UNSUPPORTED = 20, VTCM_WAIT_MICROSECONDS = 1000000 };

/* VTCM is held for one batch at a time, since cameras and other models share it. */
static uint32_t run_in_vtcm(eq_work *work) {
    eq_opaque wish;
    compute_resource_attr_init(&wish);
    compute_resource_attr_set_vtcm_param(&wish, work->workers * work->request->worker_vtcm, true);
    const uint32_t owner = compute_resource_acquire(&wish, VTCM_WAIT_MICROSECONDS);
    if (!owner) return 0;
    work->vtcm = compute_resource_attr_get_vtcm_ptr(&wish);
    const uint32_t done = eq_run_work(work);
    compute_resource_release(owner);
    return done;
}

/* Buffers are touched only by DMA that bypasses the caches, so there is nothing to flush. */
static int run_batch(const eq_request *request, const uint32_t *row_offsets, eq_reply *reply) {
    eq_work work = {.request = request, .row_offsets = row_offsets, .workers = eq_worker_count()};
    uint32_t held = 0;
    for (; held < request->buffer_count; held++) {
        const eq_remote_buffer *buffer = &request->buffers[held];
        void *address = NULL;
        uint64_t physical;
        if (!buffer->extended_address && HAP_mmap_get(buffer->fd, &address, &physical)) break;
        work.addresses[held] = (eq_dma_address)buffer->extended_address | (uintptr_t)address;
    }
    const bool complete = held == request->buffer_count;
    if (complete) reply->jobs_done = run_in_vtcm(&work);
    while (held--)
        if (!request->buffers[held].extended_address) HAP_mmap_put(request->buffers[held].fd);
    return complete ? 0 : BAD_PARAMETER;
}

static int answer(uint32_t method, const eq_rpc_argument *arguments, eq_reply *reply) {
    const eq_remote_buffer *buffer = arguments[0].data;
    *reply = (eq_reply){0};
    switch (method) {
    case EQ_METHOD_HELLO:
        reply->workers = eq_worker_count();
        reply->mapper = sizeof(eq_dma_address) > 4 ? eq_extended_mapper() : EQ_MAPPER_NONE;
        return *(const uint32_t *)arguments[0].data == EQ_PROTOCOL && compute_resource_acquire
                   ? 0
                   : UNSUPPORTED;
    case EQ_METHOD_MAP_EXTENDED:
        reply->address = eq_map_extended(buffer->fd, buffer->size);
        return 0;
    case EQ_METHOD_UNMAP_EXTENDED:
        eq_unmap_extended(buffer->extended_address, buffer->size);
        return 0;
    case EQ_METHOD_BATCH:
        return run_batch(arguments[0].data, arguments[1].data, reply);
    default:
        return UNSUPPORTED;
    }
}

EQ_API int edgequant_skel_handle_invoke(uint64_t handle, uint32_t scalars,
                                        eq_rpc_argument *arguments) {
    const uint32_t method = scalars >> 24 & 31;
    (void)handle;
    if (method == EQ_METHOD_OPEN) {
        const uint64_t only_handle = 1;
        __builtin_memcpy(&arguments[2], &only_handle, sizeof only_handle);
        eq_start_workers();
    } else if (method == EQ_METHOD_CLOSE) {
        eq_stop_workers();
    } else {
        return answer(method, arguments, arguments[2].data);
    }
    return 0;
}
