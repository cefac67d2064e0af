/* Operators that need a whole row at once: norms, softmax and rope. */
#include "hexagon/dsp/kernels/kernels.h"

EQ_LEAF void norm(const eq_job *job, vec *y, const vec *x, const vec *weight) {
    const uint32_t count = job->size[0], vectors = vectors_for(count);
    const vec per_item = f_reciprocal(f_from_int(splat((int32_t)count)));
    const vec eps = f_splat(job->params.eps);
    vec origin = {0}, mean = {0}, squares = {0};
    if (job->variant == EQ_OP_LAYER_NORM) {
        /* Measuring from one of the items keeps the digits that a large mean would take. */
        origin = splat(*(const int32_t *)x);
        for (uint32_t i = 0; i < vectors; i++)
            mean = f_add(mean, lanes_within(i, count) & f_sub(x[i], origin));
        mean = f_mul(f_total(mean), per_item);
    }
#define CENTRED(v) (job->variant == EQ_OP_LAYER_NORM ? f_sub(f_sub(v, origin), mean) : (v))
    for (uint32_t i = 0; i < vectors; i++) {
        const vec centred = lanes_within(i, count) & CENTRED(x[i]);
        squares = f_mul_add(centred, centred, squares);
    }
    squares = f_total(squares);
    squares = job->variant == EQ_OP_L2_NORM ? f_max(squares, f_mul(eps, eps))
                                            : f_mul_add(squares, per_item, eps);
    const vec factor = nan_where(f_below(squares, EQ_TINY), f_inverse_root(squares));
    for (uint32_t i = 0; i < vectors; i++) {
        const vec scaled = f_mul(CENTRED(x[i]), factor);
        y[i] = weight ? f_mul(scaled, weight[i]) : scaled;
    }
}

void eq_kernel_norm(const eq_tile *t) {
    for (uint32_t row = 0; row < t->extent[1]; row++)
        norm(t->job, row_of(t, 0, row), row_of(t, 1, row), row_of(t, 2, row));
}

EQ_LEAF void softmax(const eq_job *job, vec *y, const vec *x, const vec *mask, float sink,
                     float slope) {
    const uint32_t count = job->size[0], vectors = vectors_for(count);
    vec largest = f_splat(sink), total = {0};
    for (uint32_t i = 0; i < vectors; i++) {
        vec score = f_scale(x[i], job->params.softmax.scale);
        if (mask) score = apply_mask(score, mask[i], f_splat(slope));
        y[i] = score = choose(lanes_within(i, count), score, f_splat(EQ_MASKED));
        largest = f_max(largest, score);
    }
    largest = f_largest(largest);
    for (uint32_t i = 0; i < vectors; i++) total = f_add(total, y[i] = weight_of(y[i], largest));
    const vec share = share_of(f_add(f_total(total), weight_of(f_splat(sink), largest)));
    for (uint32_t i = 0; i < vectors; i++) y[i] = f_mul(y[i], share);
}

void eq_kernel_softmax(const eq_tile *t) {
    for (uint32_t row = 0; row < t->extent[1]; row++) {
        const vec *mask = eq_as_floats(t->job->streams[2].type, row_of(t, 2, row),
                                       vectors_for(t->extent[0]), t->scratch);
        softmax(t->job, row_of(t, 0, row), row_of(t, 1, row), mask, float_of(t, 3, row, EQ_MASKED),
                float_of(t, 4, row, 1));
    }
}

/* The other channel of each lane's pair. */
EQ_INLINE vec partners(const eq_rope_params *p, const vec *x, uint32_t i) {
    if (!p->neox)
        return choose((lane_numbers() & 1) == 0, rotate(x[i], 1), rotate(x[i], EQ_LANES - 1));
    const uint32_t half = p->dims / 2, first = i * EQ_LANES;
    const float *here = (const float *)(x + i);
    return choose(lanes_within(i, half), load_unaligned(first < half ? here + half : here),
                  load_unaligned(first + EQ_LANES > half ? here - half : here));
}

/* The tables have an entry for each channel, and the sines carry their sign. */
EQ_LEAF void rope(const eq_job *job, vec *y, const vec *x, const vec *cosines, const vec *sines) {
    const eq_rope_params p = job->params.rope;
    uint32_t i = 0;
    for (; i < vectors_for(p.dims); i++) {
        const vec turned = f_mul_add(partners(&p, x, i), sines[i], f_mul(x[i], cosines[i]));
        y[i] = choose(lanes_within(i, p.dims), turned, x[i]);
    }
    for (; i < vectors_for(job->size[0]); i++) y[i] = x[i];
}

void eq_kernel_rope(const eq_tile *t) {
    for (uint32_t row = 0; row < t->extent[1]; row++)
        rope(t->job, row_of(t, 0, row), row_of(t, 1, row), row_of(t, 2, row), row_of(t, 3, row));
}
