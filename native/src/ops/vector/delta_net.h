/* The rows of a state evolve apart from one another. A unit is LANES rows of one head, which stay
 * in the first cache through all the tokens. */

enum { MOST_STATE_SIZE = 1024 };

typedef struct {
    const float *from; /* the rows before the token */
    float *to;
    const float *q, *k, *v, *decay;
    float beta;
    int64_t size;
    int rows;
    bool first_token;
} delta_step;

/* The CPU cannot guess from so many short streams that the next unit's rows follow. */
EQ_INLINE void prefetch_next_rows(delta_step s, int64_t column) {
    EQ_UNROLL
    for (int at = 0; at < LANES * (int)sizeof(vfloat); at += EQ_CACHE_LINE) {
        const int64_t ahead = (s.size + column) * (int64_t)sizeof(vfloat) + at;
        __builtin_prefetch(advance(s.from, ahead));
        __builtin_prefetch(advance(s.to, ahead), 1);
    }
}

/* Updates the rows, and returns each one's product with q. */
EQ_INLINE vfloat advance_rows(delta_step s) {
    vfloat sums[LANES] = {0};
    EACH_VECTOR(s.size, {
        const vfloat key = load(s.k + i, n) * pad(load(s.decay + i, LANES), n, 0);
        const float *row = s.from + i;
        EQ_UNROLL
        for (int j = 0; j < LANES; j++)
            if (j < s.rows) sums[j] += load(row + j * s.size, n) * key;
    });
    float change[LANES];
    store(change, s.beta * (load(s.v, s.rows) - sum_each(sums)), LANES);
    __asm__("" : "+m"(change)); /* broadcast from memory, or sums and changes fight for registers */
    EQ_UNROLL
    for (int j = 0; j < LANES; j++) sums[j] = splat(0);
    EACH_VECTOR(s.size, {
        const vfloat k = load(s.k + i, n), q = load(s.q + i, n), decay = load(s.decay + i, LANES);
        if (s.first_token) prefetch_next_rows(s, i);
        EQ_UNROLL
        for (int j = 0; j < LANES; j++) {
            if (j >= s.rows) continue;
            const vfloat row = load(s.from + j * s.size + i, n) * decay + change[j] * k;
            store(s.to + j * s.size + i, row, n);
            sums[j] += pad(row, n, 0) * q;
        }
    });
    return sum_each(sums);
}

static void fill_decay(float *decay, const float *g, int64_t gates, int64_t size) {
    if (gates > 1) {
        EACH_VECTOR(size, store(decay + i, vexp(load(g + i, n)), LANES));
        return;
    }
    const vfloat same = vexp(splat(*g));
    for (int64_t i = 0; i < size; i += LANES) store(decay + i, same, LANES);
}

static void delta_net_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    const eq_view *in = op->in, *states = &op->out[1];
    const int64_t size = in[2].size[0], heads = in[2].size[1], tokens = in[2].size[2];
    const int64_t blocks = groups_of(LANES, size);
    const float scale = 1 / __builtin_sqrtf((float)size);
    _Alignas(vfloat) float decay[MOST_STATE_SIZE];
    (void)worker;
    for (int64_t unit = first; unit < end; unit++) {
        const int64_t row = unit % blocks * LANES, head = unit / blocks % heads;
        const int64_t sequence = unit / blocks / heads;
        eq_place at = {head, 0, sequence};
        eq_place shared = {head % in[0].size[1], 0, sequence / (in[2].size[3] / in[0].size[3])};
        delta_step s = {
            .from = (float *)eq_row_at(&in[5], head, sequence, 0) + row * size,
            .to = (float *)eq_row_at(states, head, sequence, 0) + row * size,
            .decay = decay,
            .size = size,
            .rows = (int)least(LANES, size - row),
        };
        for (; at.i2 < tokens; shared.i2 = ++at.i2, s.from = s.to) {
            s.first_token = !at.i2;
            s.q = eq_row(&in[0], shared);
            s.k = eq_row(&in[1], shared);
            s.v = (float *)eq_row(&in[2], at) + row;
            s.beta = *(float *)eq_row(&in[4], at);
            fill_decay(decay, eq_row(&in[3], at), in[3].size[0], size);
            float *y = (float *)eq_row(op->out, at) + row;
            /* The same code twice: the first is compiled for whole blocks. */
            if (s.rows == LANES)
                store(y, advance_rows(s) * scale, LANES);
            else
                store_part(y, advance_rows(s) * scale, s.rows);
            const int64_t slot = tokens - 1 - at.i2;
            if (slot && slot < states->size[3])
                convert_row(EQ_VIEW_F32,
                            (float *)eq_row_at(states, head, sequence, slot) + row * size,
                            EQ_VIEW_F32, s.to, s.rows * size);
        }
    }
}

static eq_status delta_net(const eq_call *call) {
    const int64_t *v = call->op->in[2].size;
    if (v[0] > MOST_STATE_SIZE || !v[2]) return eq_run_reference(call);
    return eq_for_ranges(call, groups_of(LANES, v[0]) * v[1] * v[3], 3 * LANES * v[0] * v[2],
                         delta_net_range, call->op);
}
