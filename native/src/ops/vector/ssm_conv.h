/* A unit is LANES channels of one sequence. */

typedef struct {
    const float *x, *w; /* of the first channel */
    float *y;
    int64_t x_stride, w_stride, y_stride, taps;
    int channels;
} conv_block;

/* For a few tokens: the lanes are a channel's taps. */
EQ_INLINE void convolve_token(conv_block b, int64_t token, int taps) {
    vfloat products[LANES];
    EQ_UNROLL
    for (int c = 0; c < LANES; c++) {
        const int64_t channel = least(c, b.channels - 1);
        products[c] = load(advance(b.x + token, channel * b.x_stride), taps) *
                      load(advance(b.w, channel * b.w_stride), taps);
    }
    store(advance(b.y, token * b.y_stride), sum_each(products), b.channels);
}

/* For many: the lanes are `n` tokens. */
EQ_INLINE void convolve_tokens(conv_block b, int64_t first, int n) {
    vfloat sums[LANES] = {0};
    for (int64_t tap = 0; tap < b.taps; tap++) {
        EQ_UNROLL
        for (int c = 0; c < LANES; c++) {
            const int64_t channel = least(c, b.channels - 1);
            const float *w = advance(b.w, channel * b.w_stride);
            sums[c] += w[tap] * load(advance(b.x + first + tap, channel * b.x_stride), n);
        }
    }
    transpose(sums);
    EQ_UNROLL
    for (int t = 0; t < LANES; t++)
        if (t < n) store(advance(b.y, (first + t) * b.y_stride), sums[t], b.channels);
}

static void ssm_conv_range(const void *context, int64_t first, int64_t end, int worker) {
    enum { USUAL_TAPS = 4 };
    const eq_op *op = context;
    const eq_view *x = &op->in[0], *w = &op->in[1], *y = op->out;
    const int64_t blocks = groups_of(LANES, y->size[0]), tokens = y->size[1];
    (void)worker;
    for (int64_t unit = first; unit < end; unit++) {
        const int64_t channel = eq_wrap(unit, blocks) * LANES;
        const int64_t sequence = unit < blocks ? 0 : unit / blocks;
        conv_block b = {
            .x = eq_row_at(x, channel, sequence, 0),
            .w = eq_row_at(w, channel, 0, 0),
            .y = (float *)eq_row_at(y, 0, sequence, 0) + channel,
            .x_stride = x->stride[1],
            .w_stride = w->stride[1],
            .y_stride = y->stride[1],
            .taps = w->size[0],
            .channels = (int)least(LANES, y->size[0] - channel),
        };
        if (b.channels == LANES && b.taps == USUAL_TAPS && tokens < USUAL_TAPS)
            for (int64_t token = 0; token < tokens; token++) convolve_token(b, token, USUAL_TAPS);
        else if (b.channels == LANES)
            EACH_VECTOR(tokens, convolve_tokens(b, i, n));
        else
            for (int64_t i = 0; i < tokens; i += LANES)
                convolve_tokens(b, i, (int)least(LANES, tokens - i));
    }
}

static eq_status ssm_conv(const eq_call *call) {
    const eq_view *y = call->op->out;
    return eq_for_ranges(call, groups_of(LANES, y->size[0]) * y->size[2],
                         LANES * (y->size[1] + 4) * call->op->in[1].size[0], ssm_conv_range,
                         call->op);
}
