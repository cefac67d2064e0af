/* Fills batches and sends them. The caller's arrays change only once a whole batch has succeeded,
 * so whatever the DSP cannot finish can be tried again in a shorter batch, or on the CPU. */
#include "hexagon/host/batch.h"

#include <stdlib.h>

#include "hexagon/host/plan.h"

enum { USUAL_STAGING = 64 << 20 }; /* more only for a single operator */

static eq_batch batch;
static size_t job_ends[EQ_MOST_JOBS]; /* for each operator, the jobs up to its last */

static void go_back_to(eq_batch_level level) {
    for (size_t i = level.accesses; i < batch.level.accesses; i++)
        if (batch.accesses[i].owned) free(batch.accesses[i].view.data);
    batch.level = level;
}

static uint64_t window_left_for_staging(void) {
    uint64_t left = eq_session.window;
    for (size_t i = 1; i < batch.level.buffers; i++)
        left -= eq_min(left, eq_window_bytes(batch.buffers[i]));
    return left;
}

/* Takes operators until one is not supported or does not fit. */
static size_t fill(const eq_op *ops, size_t count) {
    size_t taken = 0;
    for (; taken < count; job_ends[taken++] = batch.level.jobs) {
        const eq_batch_level before = batch.level;
        if (eq_plan(&batch, &ops[taken]) && (!taken || batch.level.staging <= USUAL_STAGING) &&
            eq_staging_size(&batch) <= window_left_for_staging())
            continue;
        go_back_to(before);
        break;
    }
    return taken;
}

static void drop_staging(void) {
    eq_release_buffer(batch.buffers[0]);
    batch.buffers[0] = NULL;
}

static bool provide_staging(void) {
    eq_buffer **staging = &batch.buffers[0];
    const size_t size = eq_staging_size(&batch);
    if (*staging && (*staging)->size >= size && (*staging)->size <= window_left_for_staging())
        return true;
    drop_staging();
    return eq_new_buffer(size, false, staging, NULL) == EQ_OK;
}

/* Returns `count` if all went well, or else how many operators to try next. */
static size_t send(size_t count) {
    eq_request *request = batch.request;
    if (!provide_staging() || !eq_map_buffers(batch.buffers, batch.level.buffers)) {
        drop_staging(); /* it may be what does not fit */
        return count / 2;
    }
    request->job_count = (uint32_t)batch.level.jobs;
    request->buffer_count = (uint32_t)batch.level.buffers;
    for (size_t i = 0; i < batch.level.buffers; i++) {
        eq_flush_writes(batch.buffers[i]);
        request->buffers[i] = batch.buffers[i]->remote;
    }
    eq_stage(&batch);
    eq_reply reply;
    const eq_rpc_argument jobs = {request, sizeof *request + batch.level.jobs * sizeof(eq_job)};
    const eq_rpc_argument rows = {batch.row_offsets, batch.level.row_offsets * sizeof(uint32_t)};
    if (!eq_rpc_call(EQ_METHOD_BATCH, jobs, rows, &reply)) return 0;
    size_t finished = 0;
    while (finished < count && job_ends[finished] <= reply.jobs_done) finished++;
    if (finished < count) return finished;
    eq_unstage(&batch);
    eq_session.counts.batches++;
    eq_session.counts.operators += count;
    return count;
}

/* Runs one batch of at most `count` operators, and returns its length. */
static size_t run_batch(const eq_op *ops, size_t count) {
    const eq_batch_level empty = {.buffers = 1};
    if (!batch.request) batch.request = malloc(sizeof(eq_request) + EQ_MOST_JOBS * sizeof(eq_job));
    while (count && batch.request && !eq_dsp.lost) {
        batch.level = empty;
        batch.request->worker_vtcm = 0;
        const size_t taken = fill(ops, eq_min(count, EQ_MOST_JOBS));
        count = taken ? send(taken) : 0;
        go_back_to(empty);
        if (count == taken) return count;
    }
    return 0;
}

size_t eq_run_on_dsp(const eq_op *ops, size_t count) {
    size_t done = 0;
    eq_lock_session();
    for (size_t length; (length = run_batch(ops + done, count - done));) done += length;
    eq_unlock_session();
    return done;
}
