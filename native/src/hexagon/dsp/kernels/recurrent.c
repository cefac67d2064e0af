/* The operators of state-space and linear-attention layers. Dimension 0 of a tile is tokens. */
#include "hexagon/dsp/kernels/kernels.h"

EQ_LEAF void convolve(const vec *x, const vec *w, uint32_t taps, vec *y) {
    vec sum = {0};
    for (uint32_t tap = 0; tap < taps; tap++) sum = f_mul_add(x[tap], w[tap], sum);
    *y = sum;
}

/* Dimension 1 is channels. Transposing puts one in each lane, as the output has them. */
void eq_kernel_ssm_conv(const eq_tile *t) {
    const eq_stream *streams = t->job->streams;
    const uint32_t taps = streams[2].row_bytes / sizeof(float), tokens = t->extent[0];
    vec *w = t->scratch + EQ_TRANSPOSE_VECTORS, *x = w + taps;
    for (uint32_t channel = 0; channel < t->extent[1]; channel += EQ_LANES) {
        const uint32_t rows = t->extent[1] - channel;
        eq_transpose_rows(EQ_VIEW_F32, row_of(t, 1, channel), streams[1].pitch, rows,
                          tokens + taps - 1, x, t->scratch);
        eq_transpose_rows(EQ_VIEW_F32, row_of(t, 2, channel), streams[2].pitch, rows, taps, w,
                          t->scratch);
        for (uint32_t token = 0; token < tokens; token++)
            convolve(x + token, w, taps, (vec *)row_of(t, 0, token) + channel / EQ_LANES);
    }
}

enum { Y, Q, K, V, G, BETA, STATE, NEW_STATE };

EQ_LEAF void find_decay(const vec *g, bool single, uint32_t vectors, vec *decay) {
    for (uint32_t i = 0; i < vectors; i++) {
        const vec rate = single ? splat(*(const int32_t *)g) : g[i];
        decay[i] = nan_where(~f_below(rate, 40), f_exp(rate));
    }
}

EQ_LEAF void delta_step(const eq_tile *t, uint32_t token, const vec *decay) {
    const uint32_t size = t->job->streams[NEW_STATE].rows, vectors = vectors_for(size);
    const vec *q = row_of(t, Q, token), *k = row_of(t, K, token);
    const int32_t *v = row_of(t, V, token);
    const vec beta = f_splat(float_of(t, BETA, token, 0));
    const vec scale = f_inverse_root(f_from_int(splat((int32_t)size)));
    vec *y = row_of(t, Y, token);
    for (uint32_t j = 0; j < size; j++) {
        vec *state = row_of(t, NEW_STATE, j);
        vec recalled = {0}, answer = {0};
        for (uint32_t i = 0; i < vectors; i++) {
            state[i] = f_mul(state[i], decay[i]);
            recalled = f_add(recalled, lanes_within(i, size) & f_mul(state[i], k[i]));
        }
        const vec change = f_mul(beta, f_sub(splat(v[j]), f_total(recalled)));
        for (uint32_t i = 0; i < vectors; i++) {
            state[i] = f_mul_add(change, k[i], state[i]);
            answer = f_add(answer, lanes_within(i, size) & f_mul(state[i], q[i]));
        }
        y[j / EQ_LANES] = choose(lane_numbers() == (int32_t)(j % EQ_LANES),
                                 f_mul(f_total(answer), scale), y[j / EQ_LANES]);
    }
}

/* A head's state stays in its output tile from the first token to the last. */
void eq_kernel_delta_net(const eq_tile *t) {
    const uint32_t size = t->job->streams[NEW_STATE].rows, vectors = vectors_for(size);
    const bool single = t->job->streams[G].row_bytes == sizeof(float);
    if (!t->start[0]) eq_fill_vectors(row_of(t, NEW_STATE, 0), row_of(t, STATE, 0), size * vectors);
    for (uint32_t token = 0; token < t->extent[0]; token++) {
        find_decay(row_of(t, G, token), single, vectors, t->scratch);
        delta_step(t, token, t->scratch);
    }
}
