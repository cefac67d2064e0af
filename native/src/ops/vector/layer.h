/* The vector layer. An instruction set's file supplies what it does better than the compiler, and
 * says so with a HAVE_ macro. Loads and stores touch `n` items, from 1 to LANES; a load fills the
 * other lanes with zeros. */
#include <float.h>

#define INFINITE __builtin_inff()

#define FOUR_LANES(F, x, at) F(at, x), F(at + 1, x), F(at + 2, x), F(at + 3, x)
#if LANES == 4
#define EACH_LANE(F, x) FOUR_LANES(F, x, 0)
#elif LANES == 8
#define EACH_LANE(F, x) FOUR_LANES(F, x, 0), FOUR_LANES(F, x, 4)
#else
#define EACH_LANE(F, x)                                                                            \
    FOUR_LANES(F, x, 0), FOUR_LANES(F, x, 4), FOUR_LANES(F, x, 8), FOUR_LANES(F, x, 12)
#endif

/* Runs the statements for each vector of `count` items: at item `i`, with `n` lanes in use. */
#define EACH_VECTOR(count, ...)                                                                    \
    do {                                                                                           \
        const int64_t items = (count);                                                             \
        int64_t i = 0;                                                                             \
        for (; i + LANES <= items; i += LANES) {                                                   \
            const int n = LANES;                                                                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        if (i < items) {                                                                           \
            const int n = (int)(items - i) & (LANES - 1);                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Calls `function` with one of the three stored types as a constant first argument. */
#define WITH_TYPE(type, function, ...)                                                             \
    ((type) == EQ_VIEW_F32   ? function(EQ_VIEW_F32, __VA_ARGS__)                                  \
     : (type) == EQ_VIEW_F16 ? function(EQ_VIEW_F16, __VA_ARGS__)                                  \
                             : function(EQ_VIEW_BF16, __VA_ARGS__))

EQ_INLINE int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

EQ_INLINE int64_t groups_of(int64_t size, int64_t count) {
    return (count + size - 1) / size;
}

EQ_INLINE void *advance(const void *p, int64_t bytes) {
    return (void *)((uintptr_t)p + (uintptr_t)bytes); /* an empty array may be NULL */
}

EQ_INLINE vfloat splat(float value) {
#define SAME(lane, x) x
    return (vfloat){EACH_LANE(SAME, value)};
}

EQ_INLINE vint lane_numbers(void) {
#define NUMBER(lane, x) lane
    return (vint){EACH_LANE(NUMBER, 0)};
}

EQ_INLINE vfloat choose(vint where, vfloat yes, vfloat no) {
    return (vfloat)((where & (vint)yes) | (~where & (vint)no));
}

/* Both give `b` if either is NaN. */
EQ_INLINE vfloat vmax(vfloat a, vfloat b) {
    return choose(a > b, a, b);
}

EQ_INLINE vfloat vmin(vfloat a, vfloat b) {
    return choose(a < b, a, b);
}

EQ_INLINE vfloat vabs(vfloat v) {
    return (vfloat)((vbits)v & EQ_FLOAT_ABS_MASK);
}

/* Sets the lanes past `n`. */
EQ_INLINE vfloat pad(vfloat v, int n, float value) {
    return n == LANES ? v : choose(lane_numbers() < n, v, splat(value));
}

EQ_INLINE void copy_lanes(void *to, const void *from, int n, size_t item) {
    __builtin_memcpy(to, from, (size_t)n * item);
}

#ifndef HAVE_PARTS
EQ_INLINE vfloat load_part(const float *p, int n) {
    vfloat v = {0};
    copy_lanes(&v, p, n, sizeof *p);
    return v;
}

EQ_INLINE void store_part(float *p, vfloat v, int n) {
    copy_lanes(p, &v, n, sizeof *p);
}
#endif

#ifndef HAVE_SQRT
EQ_INLINE vfloat vsqrt(vfloat v) {
#define ROOT(lane, x) __builtin_sqrtf(x[lane])
    return (vfloat){EACH_LANE(ROOT, v)};
}
#endif

#ifndef HAVE_HALVES
EQ_INLINE vfloat from_halves(vshort halves) {
    /* The bits go to their places, and a multiplication corrects the exponent. */
    const vbits wide = __builtin_convertvector(halves, vbits) << 16;
    const vbits bits = (vbits)((vint)wide >> 3) & 0x8FFFFFFFu;
    const vint special = (wide & 0x7C000000u) == 0x7C000000u;
    return (vfloat)(bits | ((vbits)special & EQ_FLOAT_INFINITY_BITS)) * 0x1p112f;
}

EQ_INLINE vshort to_halves(vfloat v) {
    const vfloat size = vmin(splat(0x1p16f), vabs(v));
    const vbits bits = (vbits)size;
    const vbits normal = (bits + 0xFFF + (bits >> 13 & 1) - ((127u - 15) << 23)) >> 13;
    const vbits subnormal = (vbits)(size + 0.5f) & 0x7FF; /* the sum's last place is 2^-24 */
    const vfloat number = choose(size < 0x1p-14f, (vfloat)subnormal, (vfloat)normal);
    const vbits half = (vbits)choose(v == v, number, splat(eq_bits_float(0x7E00)));
    return __builtin_convertvector(half | ((vbits)v >> 16 & 0x8000), vshort);
}
#endif

EQ_INLINE vshort to_bfloats(vfloat v) {
    const vbits bits = (vbits)v, rounded = bits + 0x7FFF + (bits >> 16 & 1);
    const vbits kept = (vbits)choose(v == v, (vfloat)rounded, (vfloat)(bits | 0x400000));
    return __builtin_convertvector(kept >> 16, vshort);
}

EQ_INLINE vfloat load(const float *p, int n) {
    vfloat v;
    if (n != LANES) return load_part(p, n);
    __builtin_memcpy(&v, p, sizeof v);
    return v;
}

EQ_INLINE void store(float *p, vfloat v, int n) {
    if (n == LANES)
        __builtin_memcpy(p, &v, sizeof v);
    else
        store_part(p, v, n);
}

/* From item `at` of a row. */
EQ_INLINE vfloat load_as(uint32_t type, const void *row, int64_t at, int n) {
    if (type == EQ_VIEW_F32) return load((const float *)row + at, n);
    if (type == EQ_VIEW_F64) {
        vdouble wide = {0};
        copy_lanes(&wide, (const double *)row + at, n, sizeof(double));
        return __builtin_convertvector(wide, vfloat);
    }
    vshort narrow = {0};
    copy_lanes(&narrow, (const uint16_t *)row + at, n, sizeof(uint16_t));
    if (type == EQ_VIEW_F16) return from_halves(narrow);
    return (vfloat)(__builtin_convertvector(narrow, vbits) << 16);
}

EQ_INLINE void store_as(uint32_t type, void *row, int64_t at, vfloat v, int n) {
    if (type == EQ_VIEW_F32) {
        store((float *)row + at, v, n);
        return;
    }
    const vshort narrow = type == EQ_VIEW_F16 ? to_halves(v) : to_bfloats(v);
    copy_lanes((uint16_t *)row + at, &narrow, n, sizeof(uint16_t));
}

/* Sums and transposes go in steps. Each pairs the lanes that are `span` apart. */
#define EACH_SPAN(F) F(1) F(2) if (LANES > 4) F(4 % LANES) if (LANES > 8) F(8 % LANES)
#define PARTNER(lane, span) ((lane) ^ (span))
#define LOWER(lane, span) ((lane) & (span) ? LANES + (lane) - (span) : (lane))
#define UPPER(lane, span) ((lane) & (span) ? LANES + (lane) : (lane) + (span))
#define SHUFFLE(a, b, which, span) __builtin_shufflevector(a, b, EACH_LANE(which, span))

EQ_INLINE vfloat swap_neighbours(vfloat v) {
    return SHUFFLE(v, v, PARTNER, 1);
}

EQ_INLINE float sum_lanes(vfloat v) {
#define STEP(span) v += SHUFFLE(v, v, PARTNER, span);
    EACH_SPAN(STEP)
#undef STEP
    return v[0];
}

EQ_INLINE float max_lane(vfloat v) {
#define STEP(span) v = vmax(v, SHUFFLE(v, v, PARTNER, span));
    EACH_SPAN(STEP)
#undef STEP
    return v[0];
}

/* Lane i of the result is the sum of the lanes of v[i]. Spoils `v`. */
EQ_INLINE vfloat sum_each(vfloat v[LANES]) {
#define STEP(span)                                                                                 \
    {                                                                                              \
        EQ_UNROLL                                                                                  \
        for (int i = 0; i < LANES; i++)                                                            \
            if (!(i & (2 * (span) - 1)))                                                           \
                v[i] = SHUFFLE(v[i], v[i + (span)], LOWER, span) +                                 \
                       SHUFFLE(v[i], v[i + (span)], UPPER, span);                                  \
    }
    EACH_SPAN(STEP)
#undef STEP
    return v[0];
}

EQ_INLINE void transpose(vfloat v[LANES]){
#define STEP(span)                                                                                 \
    {                                                                                              \
        EQ_UNROLL                                                                                  \
        for (int i = 0; i < LANES; i++) {                                                          \
            if (i & (span)) continue;                                                              \
            const vfloat a = v[i], b = v[i + (span)];                                              \
            v[i] = SHUFFLE(a, b, LOWER, span);                                                     \
            v[i + (span)] = SHUFFLE(a, b, UPPER, span);                                            \
        }                                                                                          \
    }
    EACH_SPAN(STEP)
#undef STEP
}

EQ_INLINE void convert_items(uint32_t from, uint32_t to, void *y, const void *x, int64_t count) {
    EACH_VECTOR(count, store_as(to, y, i, load_as(from, x, i, n), n));
}

EQ_INLINE void convert_to(uint32_t to, uint32_t from, void *y, const void *x, int64_t count) {
    if (from == EQ_VIEW_F64)
        convert_items(EQ_VIEW_F64, to, y, x, count);
    else
        WITH_TYPE(from, convert_items, to, y, x, count);
}

static void convert_row(uint32_t to, void *y, uint32_t from, const void *x, int64_t count) {
    enum { LONG_ROW = 1024 }; /* where libc knows better ways */
    if (to == from && count >= LONG_ROW)
        __builtin_memmove(y, x, (size_t)(count * eq_item_size(to)));
    else
        WITH_TYPE(to, convert_to, from, y, x, count);
}
