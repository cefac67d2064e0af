/* Shares attention's queries among threads. The shapes alone decide which kernel runs. */
#include "core/error.h"
#include "os/os.h"

#include "ops/vector/attention_row.h"
#include "ops/vector/attention_tile.h"

static void attention_row_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    eq_place at = eq_place_of(&op->in[0], first);
    (void)worker;
    for (int64_t unit = first; unit < end; unit++, eq_next_place(&op->in[0], &at)) {
        const query row = query_at(op, at);
        attend_row(op, &row);
    }
}

typedef struct {
    const eq_op *op;
    void *scratch;
    int64_t group;   /* the heads that share keys */
    int64_t queries; /* of a group, ordered by token so that a tile's queries see much the same */
} attention_job;

static void attention_tile_range(const void *context, int64_t first, int64_t end, int worker) {
    const attention_job *job = context;
    const int64_t tiles = groups_of(TILE, job->queries), groups = job->op->in[1].size[2];
    tile *t = advance(job->scratch, worker * tile_size(job->op));
    for (int64_t unit = first; unit < end; unit++) {
        const int64_t start = unit % tiles * TILE, head = unit / tiles % groups * job->group;
        const int queries = (int)least(TILE, job->queries - start);
        eq_place at = {start / job->group, head + start % job->group, unit / tiles / groups};
        for (int j = 0; j < TILE; j++) {
            t->rows[j] = j < queries ? query_at(job->op, at) : t->rows[j - 1];
            if (++at.i2 == head + job->group) at.i2 = head, at.i1++;
        }
        attend_tile(job->op, t, queries);
    }
}

static eq_status attention(const eq_call *call) {
    enum { MOST_CHANNELS = 4096, MOST_COUNTED_KEYS = 1 << 20 };
    const eq_op *op = call->op;
    const int64_t *q = op->in[0].size, *v = op->in[2].size, channels = q[0] + v[0];
    const int64_t keys = least(eq_visible_keys(op, q[1] - 1), MOST_COUNTED_KEYS);
    const int64_t query_cost = (keys + 8) * least(channels, MOST_CHANNELS);
    attention_job job = {op, NULL, q[2] / v[2], q[2] / v[2] * q[1]};
    if (job.queries < TILE / 2 || q[1] == 1 || channels > MOST_CHANNELS)
        return eq_for_ranges(call, eq_row_count(&op->in[0]), 2 * query_cost, attention_row_range,
                             op);

    const int64_t units = groups_of(TILE, job.queries) * v[2] * q[3], cost = TILE * query_cost;
    const size_t size = (size_t)(eq_workers(call, units, cost) * tile_size(op));
    if (!(job.scratch = eq_os_allocate(size)))
        return eq_fail(call->error, EQ_ERROR_MEMORY, "no memory for %zu bytes of scratch", size);
    eq_for_ranges(call, units, cost, attention_tile_range, &job);
    eq_os_free(job.scratch);
    return EQ_OK;
}
