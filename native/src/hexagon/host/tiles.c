/* Solves a job's tile sizes, and lays its streams out in one worker's share of VTCM. */
#include "hexagon/host/plan.h"

/* Tiles of this size, all told, keep DMA busy and leave every worker some. */
enum { ENOUGH_VTCM = 256 << 10 };
/* Kernels may read or write up to a vector beyond a slot. */
enum { MARGIN = EQ_VECTOR };

static bool moves(const eq_sweep *sweep, const eq_job *job) {
    for (int d = 0; d < EQ_JOB_DIMS; d++) {
        const bool shapes_it =
            (sweep->item_bytes && d == sweep->column_dim) || (!sweep->rows && d == sweep->row_dim);
        if (job->tiles[d] > 1 && (sweep->stride[d] || shapes_it)) return true;
    }
    return false;
}

/* Returns the bytes of one slot. */
static uint64_t shape_stream(const eq_sweep *sweep, const eq_job *job, eq_stream *stream) {
    const int64_t stride = sweep->rows ? sweep->row_stride : sweep->stride[sweep->row_dim];
    const bool repeats = !stride && !sweep->rows && !sweep->packed;
    const uint64_t bytes =
        (uint64_t)(sweep->row_bytes + sweep->item_bytes * job->step[sweep->column_dim]);
    /* Storing 32 halves writes a whole vector. */
    const uint64_t spill = eq_item_size(sweep->type) == 2 ? EQ_VECTOR / 2 : 0;
    const uint64_t pitch = sweep->packed ? bytes : eq_round_up(bytes + spill, EQ_VECTOR);
    *stream = (eq_stream){.row_bytes = (uint32_t)sweep->row_bytes,
                          .item_bytes = (uint32_t)sweep->item_bytes,
                          .rows = repeats ? 1 : (uint32_t)sweep->rows,
                          .stride = (uint32_t)stride,
                          .pitch = repeats ? 0 : (uint32_t)pitch,
                          .first_index = sweep->first_index,
                          .type = (uint8_t)sweep->type,
                          .flags = sweep->flags,
                          .column_dim = sweep->column_dim,
                          .row_dim = sweep->row_dim};
    for (int d = 0; d < EQ_JOB_DIMS; d++)
        stream->advance[d] = (uint32_t)(sweep->stride[d] * (d < EQ_TILE_DIMS ? job->step[d] : 1));
    const uint64_t rows = stream->rows ? stream->rows : job->step[sweep->row_dim];
    return eq_round_up(rows * pitch, EQ_VECTOR) + MARGIN;
}

/* Returns the VTCM that the job needs with its present steps. */
static uint64_t lay_out(const eq_draft *draft, eq_job *job) {
    uint64_t used = MARGIN, scratch = (uint64_t)draft->scratch;
    for (int d = 0; d < EQ_JOB_DIMS; d++)
        job->tiles[d] = (uint32_t)eq_ceil_div(job->size[d], d < EQ_TILE_DIMS ? job->step[d] : 1);
    for (int s = 0; s < EQ_JOB_STREAMS; s++) {
        if (!draft->sweeps[s].type) continue;
        eq_stream *stream = &job->streams[s];
        const uint64_t slot = shape_stream(&draft->sweeps[s], job, stream);
        stream->slots[0] = (uint32_t)used;
        if (moves(&draft->sweeps[s], job)) used += slot;
        stream->slots[1] = (uint32_t)used;
        used += slot;
    }
    for (int d = 0; d < EQ_TILE_DIMS; d++)
        scratch += (uint64_t)draft->scratch_per_item[d] * job->step[d];
    job->scratch = (uint32_t)used;
    return used + eq_round_up(scratch, EQ_VECTOR);
}

bool eq_add_job(eq_batch *batch, const eq_draft *draft) {
    if (batch->level.jobs == EQ_MOST_JOBS) return false;
    eq_job *job = &batch->request->jobs[batch->level.jobs];
    *job = (eq_job){.kernel = draft->kernel,
                    .variant = draft->variant,
                    .params = draft->params,
                    .serial = draft->serial};
    int32_t items = 1; /* the DSP counts tiles in 32 bits */
    for (int d = 0; d < EQ_JOB_DIMS; d++) {
        if (draft->size[d] > INT32_MAX) return false;
        job->size[d] = draft->size[d] ? (uint32_t)draft->size[d] : 1;
        if (d < EQ_TILE_DIMS)
            job->step[d] = (uint32_t)eq_min(job->size[d], (size_t)draft->largest_step[d] +
                                                              !draft->largest_step[d]);
    }

    const uint64_t budget = eq_dsp.vtcm / eq_dsp.workers / EQ_VECTOR * EQ_VECTOR;
    const uint64_t wanted = draft->greedy ? budget : eq_min(budget, ENOUGH_VTCM);
    uint64_t needed = lay_out(draft, job);
    for (size_t i = 0; i < EQ_COUNT(draft->cuts) && draft->cuts[i].unit; i++) {
        uint32_t *step = &job->step[draft->cuts[i].dim], unit = draft->cuts[i].unit;
        for (; needed > wanted && *step > unit; needed = lay_out(draft, job))
            *step = (uint32_t)eq_round_up(*step / 2, unit);
    }
    for (int d = 0; d < EQ_JOB_DIMS; d++)
        if (__builtin_mul_overflow(items, job->tiles[d], &items)) return false;
    if (needed > budget) return false;

    if (needed > batch->request->worker_vtcm) batch->request->worker_vtcm = (uint32_t)needed;
    for (int s = 0; s < EQ_JOB_STREAMS; s++)
        batch->origins[batch->level.jobs][s] = draft->sweeps[s].data;
    batch->level.jobs++;
    return true;
}
