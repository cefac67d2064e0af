/* While a kernel works on one tile, the next one's inputs arrive and the last one's outputs leave.
 * A stream moves only when its block changes, so an input that repeats is fetched once, and an
 * output that several tiles add to is written once. */
#include "hexagon/dsp/loop.h"

#include "hexagon/dsp/kernels/kernels.h"

static eq_kernel *const kernels[EQ_KERNELS] = {
    [EQ_KERNEL_BINARY] = eq_kernel_binary,       [EQ_KERNEL_MAP] = eq_kernel_map,
    [EQ_KERNEL_NORM] = eq_kernel_norm,           [EQ_KERNEL_SOFTMAX] = eq_kernel_softmax,
    [EQ_KERNEL_ROPE] = eq_kernel_rope,           [EQ_KERNEL_CONVERT] = eq_kernel_convert,
    [EQ_KERNEL_TRANSPOSE] = eq_kernel_transpose, [EQ_KERNEL_QUANTIZE] = eq_kernel_quantize,
    [EQ_KERNEL_MATMUL] = eq_kernel_matmul,       [EQ_KERNEL_ATTENTION] = eq_kernel_attention,
    [EQ_KERNEL_SSM_CONV] = eq_kernel_ssm_conv,   [EQ_KERNEL_DELTA_NET] = eq_kernel_delta_net,
};

/* A stream's part of one tile. */
typedef struct {
    uint32_t offset, rows, row_bytes;
    uint8_t slot;
    bool fresh; /* not the block of the tile before */
} block;

typedef struct {
    uint32_t index[EQ_JOB_DIMS];
    eq_tile tile;
    block blocks[EQ_JOB_STREAMS];
} position;

typedef struct {
    eq_worker *worker;
    const eq_work *work;
    const eq_job *job;
    uint8_t *vtcm;
    uint32_t tickets[EQ_JOB_STREAMS][2]; /* of the last transfer to or from each slot */
} pipeline;

#define EACH_STREAM(s)                                                                             \
    for (int s = 0; s < EQ_JOB_STREAMS; s++)                                                       \
        if (p->job->streams[s].type)

static bool is_output(const pipeline *p, int s) {
    return p->job->streams[s].flags & EQ_STREAM_OUTPUT;
}

/* Updates a position after its index has changed. */
static void locate(const pipeline *p, position *at) {
    const eq_job *job = p->job;
    uint32_t *extent = at->tile.extent;
    for (int d = 0; d < EQ_TILE_DIMS; d++) {
        at->tile.start[d] = at->index[d] * job->step[d];
        extent[d] = eq_min(job->step[d], job->size[d] - at->tile.start[d]);
    }
    EACH_STREAM(s) {
        const eq_stream *stream = &job->streams[s];
        const block old = at->blocks[s];
        block *b = &at->blocks[s];
        b->offset = 0;
        for (int d = 0; d < EQ_JOB_DIMS; d++) b->offset += at->index[d] * stream->advance[d];
        b->rows = stream->rows ? stream->rows : extent[stream->row_dim];
        b->row_bytes = stream->row_bytes + stream->item_bytes * extent[stream->column_dim];
        b->fresh = b->offset != old.offset || b->rows != old.rows || b->row_bytes != old.row_bytes;
        b->slot ^= b->fresh;
        at->tile.data[s] = p->vtcm + stream->slots[b->slot];
    }
}

static void push(pipeline *p, int s, uint32_t offset, const uint8_t *local, uint32_t rows,
                 uint32_t row_bytes) {
    const eq_stream *stream = &p->job->streams[s];
    const eq_dma_address far = p->work->addresses[stream->buffer] + stream->offset + offset;
    const eq_dma_address near = (uintptr_t)local;
    eq_dma_push(&p->worker->engine, &p->worker->queues[s],
                is_output(p, s)
                    ? (eq_transfer){far, near, stream->stride, stream->pitch, row_bytes, rows}
                    : (eq_transfer){near, far, stream->pitch, stream->stride, row_bytes, rows});
}

static void move(pipeline *p, const position *at, int s) {
    const eq_stream *stream = &p->job->streams[s];
    const block *b = &at->blocks[s];
    if (stream->flags & EQ_STREAM_INDEXED) {
        const uint32_t *offsets = p->work->row_offsets + stream->first_index + b->offset;
        for (uint32_t row = 0; row < b->rows; row++, offsets += stream->stride) {
            void *local = row_of(&at->tile, s, row);
            if (*offsets != EQ_NO_ROW)
                push(p, s, *offsets, local, 1, b->row_bytes);
            else if (!is_output(p, s))
                eq_fill_vectors(local, NULL, eq_ceil_div(b->row_bytes, EQ_VECTOR));
        }
    } else {
        push(p, s, b->offset, at->tile.data[s], b->rows, b->row_bytes);
    }
    p->tickets[s][b->slot] = p->worker->queues[s].pushed;
}

static bool is_tame(const pipeline *p, const position *at, int s) {
    const eq_stream *stream = &p->job->streams[s];
    return !(stream->flags & (EQ_STREAM_CHECKED | EQ_STREAM_MASK)) ||
           eq_rows_are_tame(stream, at->tile.data[s], at->blocks[s].rows, at->blocks[s].row_bytes);
}

static void fetch(pipeline *p, const position *at) {
    EACH_STREAM(s) if (at->blocks[s].fresh && !is_output(p, s)) move(p, at, s);
}

/* `next` is NULL after the last tile. */
static bool compute(pipeline *p, const position *at, const position *next) {
    EACH_STREAM(s) {
        if (!at->blocks[s].fresh) continue;
        eq_dma_wait(&p->worker->queues[s], p->tickets[s][at->blocks[s].slot]);
        if (!is_output(p, s) && !is_tame(p, at, s)) return false;
    }
    kernels[p->job->kernel](&at->tile);
    EACH_STREAM(s) {
        if (!is_output(p, s) || (next && !next->blocks[s].fresh)) continue;
        if (!is_tame(p, at, s)) return false;
        move(p, at, s);
    }
    return true;
}

/* Finds a worker's first tile, and returns how many it has. */
static uint32_t share_out(const pipeline *p, uint32_t *index) {
    const eq_job *job = p->job;
    const uint32_t run = job->serial ? job->tiles[0] : 1, workers = p->work->workers;
    uint32_t runs = 1;
    for (int d = job->serial ? 1 : 0; d < EQ_JOB_DIMS; d++) runs *= job->tiles[d];
    const uint32_t each = eq_ceil_div(runs, workers), first = each * p->worker->index;
    if (first >= runs) return 0;
    for (uint32_t d = 0, rest = first * run; rest; rest /= job->tiles[d++])
        index[d] = rest % job->tiles[d];
    return eq_min(each, runs - first) * run;
}

bool eq_run_job(eq_worker *worker, const eq_work *work, const eq_job *job) {
    uint8_t *vtcm = work->vtcm + worker->index * work->request->worker_vtcm;
    pipeline state = {.worker = worker, .work = work, .job = job, .vtcm = vtcm}, *p = &state;
    position next = {.tile = {.job = job, .scratch = (vec *)(vtcm + job->scratch)}};
    uint32_t left = share_out(p, next.index);
    if (!left) return true;
    EACH_STREAM(s) p->tickets[s][0] = p->tickets[s][1] = worker->queues[s].pushed;
    locate(p, &next);
    fetch(p, &next);
    bool tame = true;
    while (tame && left--) {
        const position now = next;
        if (left) {
            for (int d = 0; ++next.index[d] == job->tiles[d]; d++) next.index[d] = 0;
            locate(p, &next);
            fetch(p, &next);
        }
        tame = compute(p, &now, left ? &next : NULL);
    }
    EACH_STREAM(s) eq_dma_wait(&worker->queues[s], worker->queues[s].pushed);
    return tame;
}
