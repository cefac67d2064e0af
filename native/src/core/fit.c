/* A block of 32 takes its scale from its extremes. A K-quant is searched for the least squared
 * error: first a real scale and offset for each group, then the integers nearest to them.
 *
 * Four groups are searched at once, one in each lane, so nothing is summed across lanes. */
#include "core/fit.h"

#include "core/half.h"

enum { LANES = 4, MAX_GROUP = 32 };
typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t masks __attribute__((vector_size(4 * LANES)));

EQ_INLINE floats splat(float value) {
    return (floats){value, value, value, value};
}

EQ_INLINE floats choose(masks condition, floats yes, floats no) {
    return (floats)((condition & (masks)yes) | (~condition & (masks)no));
}

EQ_INLINE floats lesser(floats a, floats b) {
#ifdef __SSE__
    return __builtin_ia32_minps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

EQ_INLINE floats greater(floats a, floats b) {
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

typedef struct {
    float low, high;
} range;

EQ_INLINE floats nearest_in(range r, floats values) {
    const floats shifted = lesser(greater(values, splat(r.low)), splat(r.high)) + 0x1.8p23f;
    return shifted - 0x1.8p23f;
}

/* 1 / value, or 0 where that would overflow. */
EQ_INLINE floats inverse(floats values) {
    const masks usable = greater(values, -values) > 0x1p-100f;
    return choose(usable, 1.0f / choose(usable, values, splat(1)), splat(0));
}

static range code_range(const eq_format *f) {
    if (eq_code_bits(f) == 8) return (range){-127, 127};
    return (range){(float)-f->zero, (float)((1 << eq_code_bits(f)) - 1 - f->zero)};
}

static range scale_range(const eq_format *f) {
    static const range ranges[] = {[EQ_SCALES_NIBBLES] = {0, 15},
                                   [EQ_SCALES_SIGNED6] = {-32, 31},
                                   [EQ_SCALES_PAIRS6] = {0, 63},
                                   [EQ_SCALES_SIGNED8] = {-128, 127}};
    return ranges[f->scales];
}

EQ_INLINE floats load(const float *values) {
    floats loaded;
    __builtin_memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static range extremes(const float *values, int count) {
    floats low = load(values), high = low;
    for (int i = LANES; i < count; i += LANES) {
        low = lesser(low, load(values + i));
        high = greater(high, load(values + i));
    }
    range r = {low[0], high[0]};
    for (int lane = 1; lane < LANES; lane++) {
        r.low = low[lane] < r.low ? low[lane] : r.low;
        r.high = high[lane] > r.high ? high[lane] : r.high;
    }
    return r;
}

static float farthest_from_zero(range r) {
    return -r.low > r.high ? r.low : r.high;
}

static bool fits_half(float value) {
    return value >= -EQ_HALF_MAX && value <= EQ_HALF_MAX;
}

/* Subnormal halves are coarse; rounding those away from zero keeps the extremes in range. */
static uint16_t scale_to_half(float scale) {
    const uint16_t half = eq_float_to_half(scale);
    const bool shrank = __builtin_fabsf(eq_half_to_float(half)) < __builtin_fabsf(scale);
    return (uint16_t)(half + (shrank && (half & 0x7FFF) < 0x100));
}

static void write_codes(const eq_format *f, const float *values, float scale, float offset,
                        uint8_t *codes) {
    const range allowed = code_range(f);
    const floats factor = inverse(splat(scale));
    const int zero = f->zero, count = f->group;
    int32_t wide[MAX_GROUP];
    for (int i = 0; i < count; i += LANES) {
        const floats nearest = nearest_in(allowed, (load(values + i) - offset) * factor);
        const masks integers = __builtin_convertvector(nearest, masks) + zero;
        __builtin_memcpy(wide + i, &integers, sizeof integers);
    }
    for (int i = 0; i < count; i++) codes[i] = (uint8_t)wide[i];
}

static bool leans_negative(const float *values, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum < 0;
}

static bool fit_plain(const eq_format *f, const float *values, eq_block *block) {
    const range seen = extremes(values, f->block), codes = code_range(f);
    const float offset = eq_has_offset(f) ? seen.low : 0;
    float scale = eq_has_offset(f) ? (seen.high - seen.low) / codes.high
                                   : farthest_from_zero(seen) / codes.low;
    if (!eq_has_offset(f) && -seen.low == seen.high && leans_negative(values, f->block))
        scale = -scale; /* only one of two equal extremes gets an exact code: take the commoner */
    if (codes.low == -codes.high) scale = __builtin_fabsf(scale);
    if (!fits_half(scale) || !fits_half(offset)) return false;
    block->d = scale_to_half(scale);
    block->dmin = eq_float_to_half(offset);
    write_codes(f, values, eq_half_to_float(block->d), eq_half_to_float(block->dmin), block->codes);
    return true;
}

/* Four groups, one in each lane. */
typedef struct {
    floats values[MAX_GROUP];
    floats low, high, sum;
    int count;
    range codes;
    bool has_offset;
} groups;

typedef struct {
    floats scale, offset, error;
} line;

static void gather_groups(const eq_format *f, const float *values, groups *g) {
    g->count = f->group;
    g->codes = code_range(f);
    g->has_offset = eq_has_offset(f);
    g->low = g->sum = splat(0); /* an offset is never positive */
    g->high = splat(-__builtin_inff());
    for (int i = 0, n = f->group; i < n; i++) {
        const floats x = {values[i], values[i + n], values[i + 2 * n], values[i + 3 * n]};
        g->values[i] = x;
        g->low = lesser(g->low, x);
        g->high = greater(g->high, x);
        g->sum += x;
    }
}

static void keep_better(line *best, line candidate) {
    const masks better = candidate.error < best->error;
    best->scale = choose(better, candidate.scale, best->scale);
    best->offset = choose(better, candidate.offset, best->offset);
    best->error = choose(better, candidate.error, best->error);
}

/* Rounds to the codes that a trial line implies, and returns the least-squares line through those.
 * Its error leaves out the sum of squared values, which all candidates share. */
static line refit(const groups *g, floats scale, floats offset) {
    const floats factor = inverse(scale);
    const float n = (float)g->count;
    floats q = splat(0), qq = q, qx = q;
    for (int i = 0; i < g->count; i++) {
        const floats code = nearest_in(g->codes, (g->values[i] - offset) * factor);
        q += code;
        qq += code * code;
        qx += code * g->values[i];
    }
    line fit = {qx * inverse(qq), splat(0), splat(0)};
    if (g->has_offset) {
        const floats slope = (n * qx - q * g->sum) * inverse(n * qq - q * q);
        const floats intercept = (g->sum - slope * q) / n;
        fit.scale = greater(choose(intercept < 0, slope, fit.scale), splat(0));
        fit.offset = lesser(intercept, splat(0));
    }
    fit.error = -(fit.scale * qx + fit.offset * g->sum);
    return fit;
}

/* Trial lines put the extreme values a little inside or outside the extreme codes. */
static line search_line(const groups *g) {
    line best = {splat(0), splat(0), splat(__builtin_inff())};
    if (g->has_offset) {
        for (int i = -1; i <= 2; i++)
            for (int j = -2; j <= 2; j++) {
                const float below = 0.25f * (float)i, above = 0.25f * (float)j;
                const floats scale = (g->high - g->low) / (g->codes.high + below + above);
                keep_better(&best, refit(g, scale, g->low + scale * below));
            }
    } else {
        const floats farthest = choose(-g->low > g->high, g->low, g->high);
        for (int i = -7; i <= 5; i++)
            keep_better(&best, refit(g, farthest / (g->codes.low - 0.2f * (float)i), splat(0)));
    }
    keep_better(&best, refit(g, best.scale, best.offset));
    return best;
}

static floats squared_error(const groups *g, floats scale, floats offset) {
    const floats factor = inverse(scale);
    floats error = splat(0);
    for (int i = 0; i < g->count; i++) {
        const floats centred = g->values[i] - offset;
        const floats miss = centred - scale * nearest_in(g->codes, centred * factor);
        error += miss * miss;
    }
    return error;
}

/* The best multiples of d and -dmin around a real line. */
static line search_integers(const groups *g, line real, range allowed, float d, float dmin) {
    const floats scale = real.scale * inverse(splat(d)), min = real.offset * inverse(splat(-dmin));
    const int min_reach = g->has_offset ? 1 : 0;
    line best = {splat(0), splat(0), splat(__builtin_inff())};
    for (int i = -1; i <= 1; i++)
        for (int j = -min_reach; j <= min_reach; j++) {
            line trial = {nearest_in(allowed, scale + (float)i),
                          nearest_in(allowed, min + (float)j), splat(0)};
            trial.error = squared_error(g, trial.scale * d, trial.offset * -dmin);
            keep_better(&best, trial);
        }
    return best;
}

static bool fit_grouped(const eq_format *f, const float *values, eq_block *block) {
    const int count = eq_groups(f);
    const range allowed = scale_range(f);
    groups sets[EQ_MAX_GROUPS / LANES];
    line lines[EQ_MAX_GROUPS / LANES];
    float scales[EQ_MAX_GROUPS] = {0}, offsets[EQ_MAX_GROUPS] = {0};
    for (int s = 0; s < count / LANES; s++) {
        gather_groups(f, values + s * LANES * f->group, &sets[s]);
        lines[s] = search_line(&sets[s]);
        __builtin_memcpy(scales + s * LANES, &lines[s].scale, sizeof(floats));
        __builtin_memcpy(offsets + s * LANES, &lines[s].offset, sizeof(floats));
    }
    const float real_d = farthest_from_zero(extremes(scales, count)) / farthest_from_zero(allowed);
    const float real_dmin = __builtin_fabsf(extremes(offsets, count).low) / allowed.high;
    if (!fits_half(real_d) || !fits_half(real_dmin)) return false;
    block->d = scale_to_half(real_d);
    block->dmin = scale_to_half(real_dmin);

    const float d = eq_half_to_float(block->d), dmin = eq_half_to_float(block->dmin);
    for (int s = 0; s < count / LANES; s++) {
        const line chosen = search_integers(&sets[s], lines[s], allowed, d, dmin);
        for (int lane = 0, g = s * LANES; lane < LANES; lane++, g++) {
            block->scales[g] = (int8_t)chosen.scale[lane];
            block->mins[g] = (uint8_t)chosen.offset[lane];
            write_codes(f, values + g * f->group, d * chosen.scale[lane],
                        -dmin * chosen.offset[lane], block->codes + g * f->group);
        }
    }
    return true;
}

bool eq_fit_block(const eq_format *f, const float *values, eq_block *block) {
    /* No format reaches this far, and below it no sum of squares overflows. NaN fails too. */
    const float limit = 0x1p32f;
    masks usable = ~(masks){0};
    for (int i = 0; i < f->block; i += LANES)
        usable &= (load(values + i) < limit) & (load(values + i) > -limit);
    if (!(usable[0] & usable[1] & usable[2] & usable[3])) return false;
    return f->scales == EQ_SCALES_NONE ? fit_plain(f, values, block)
                                       : fit_grouped(f, values, block);
}
