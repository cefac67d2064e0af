/* A token's sines and cosines are worked out once for all its heads. */

enum { MOST_ROPE_DIMS = 1024 };

typedef struct {
    const eq_op *op;
    float magnitude;
    int64_t angles;
    /* Turns per position. A NeoX pair has one; otherwise each channel has its own, signed so that
     * a channel becomes itself * cosine + its neighbour * sine. */
    double rates[MOST_ROPE_DIMS];
} rope_job;

EQ_INLINE void rope_table(const rope_job *job, double position, float *sines, float *cosines) {
    for (int64_t i = 0; i < job->angles; i += LANES) {
        /* In double, or a late position would lose the angle's digits. */
        vdouble turns;
        __builtin_memcpy(&turns, job->rates + i, sizeof turns);
        turns *= position;
        const vdouble shifted = turns + 0x1.8p52;
        vfloat sine, cosine;
        sine_cosine(__builtin_convertvector(turns - (shifted - 0x1.8p52), vfloat), &sine, &cosine);
        store(sines + i, sine * job->magnitude, LANES);
        store(cosines + i, cosine * job->magnitude, LANES);
    }
}

static void rope_range(const void *context, int64_t first, int64_t end, int worker) {
    const rope_job *job = context;
    const eq_op *op = job->op;
    const int64_t angles = job->angles, dims = op->params.rope.dims, rest = op->out->size[0] - dims;
    _Alignas(vfloat) float sines[MOST_ROPE_DIMS], cosines[MOST_ROPE_DIMS];
    eq_place at = eq_place_of(op->out, first);
    (void)worker;
    for (int64_t row = first; row < end; row++, eq_next_place(op->out, &at)) {
        if (row == first || !at.i1)
            rope_table(job, (double)eq_read_index(&op->in[1], at.i2, 0, 0), sines, cosines);
        const float *x = eq_row(&op->in[0], at);
        float *y = eq_row(op->out, at);
        if (op->params.rope.neox)
            EACH_VECTOR(angles, {
                const vfloat a = load(x + i, n), b = load(x + angles + i, n);
                const vfloat sine = load(sines + i, LANES), cosine = load(cosines + i, LANES);
                store(y + i, a * cosine - b * sine, n);
                store(y + angles + i, a * sine + b * cosine, n);
            });
        else
            EACH_VECTOR(angles, {
                const vfloat v = load(x + i, n);
                store(y + i,
                      v * load(cosines + i, LANES) + swap_neighbours(v) * load(sines + i, LANES),
                      n);
            });
        if (rest && x != y) convert_row(EQ_VIEW_F32, y + dims, EQ_VIEW_F32, x + dims, rest);
    }
}

static eq_status rope(const eq_call *call) {
    const eq_rope_params *p = &call->op->params.rope;
    if (p->dims > MOST_ROPE_DIMS) return eq_run_reference(call);
    rope_job job;
    job.op = call->op;
    job.magnitude = eq_rope_magnitude(p);
    job.angles = p->neox ? p->dims / 2 : p->dims;
    eq_rope_rates(call->op, 0, p->dims / 2, job.rates);
    for (int64_t i = job.angles - 1; i >= 0; i--) {
        const double rate = p->neox ? job.rates[i] : i % 2 ? job.rates[i / 2] : -job.rates[i / 2];
        job.rates[i] = rate * (0.5 / EQ_PI);
    }
    for (int64_t i = job.angles; i % LANES; i++) job.rates[i] = 0;
    const eq_view *out = call->op->out;
    return eq_for_ranges(call, eq_row_count(out), 2 * out->size[0] + 64, rope_range, &job);
}
