/* The primitives in plain C, for any little-endian processor. They also say what each one means. */
typedef union {
    vec whole;
    float floats[EQ_LANES];
    int32_t words[EQ_LANES];
    uint16_t halves[2 * EQ_LANES];
    uint8_t bytes[4 * EQ_LANES];
} lanes;

#define EQ_PRIMITIVE static __attribute__((noinline, unused))
#define EQ_EACH_LANE(assignment)                                                                   \
    lanes result = {{0}};                                                                          \
    for (int i = 0; i < EQ_LANES; i++) result.assignment;                                          \
    return result.whole
#define EQ_DEFINE_UNARY(name, assignment)                                                          \
    EQ_PRIMITIVE vec name(vec v) {                                                                 \
        const lanes a = {v};                                                                       \
        EQ_EACH_LANE(assignment);                                                                  \
    }
#define EQ_DEFINE_BINARY(name, value)                                                              \
    EQ_PRIMITIVE vec name(vec first, vec second) {                                                 \
        const lanes left = {first}, right = {second};                                              \
        const float *a = left.floats, *b = right.floats;                                           \
        EQ_EACH_LANE(floats[i] = (value));                                                         \
    }

EQ_DEFINE_UNARY(f_from_int, floats[i] = (float)a.words[i])
EQ_DEFINE_UNARY(f_truncate,
                words[i] = __builtin_fabsf(a.floats[i]) < 0x1p31f ? (int32_t)a.floats[i] : 0)
EQ_DEFINE_BINARY(f_max, a[i] > b[i] ? a[i] : b[i])
EQ_DEFINE_BINARY(f_min, a[i] < b[i] ? a[i] : b[i])
EQ_DEFINE_BINARY(f_add, a[i] + b[i])
EQ_DEFINE_BINARY(f_sub, a[i] - b[i])
EQ_DEFINE_BINARY(f_mul, a[i] * b[i])
/* These read or fill the start of a vector. */
EQ_DEFINE_UNARY(widen_halves, words[i] = a.halves[i])
EQ_DEFINE_UNARY(widen_bytes, words[i] = a.bytes[i])
EQ_DEFINE_UNARY(narrow_to_halves, halves[i] = (uint16_t)a.words[i])
EQ_DEFINE_UNARY(narrow_to_bytes, bytes[i] = (uint8_t)a.words[i])

EQ_INLINE vec f_mul_add(vec a, vec b, vec c) {
    return f_add(f_mul(a, b), c);
}

EQ_PRIMITIVE vec dot_quads(vec sums, vec unsigned_bytes, int32_t signed_bytes) {
    const lanes start = {sums}, a = {unsigned_bytes};
    const int b0 = (int8_t)signed_bytes, b1 = (int8_t)(signed_bytes >> 8);
    const int b2 = (int8_t)(signed_bytes >> 16), b3 = signed_bytes >> 24;
    EQ_EACH_LANE(words[i] = start.words[i] + a.bytes[4 * i] * b0 + a.bytes[4 * i + 1] * b1 +
                            a.bytes[4 * i + 2] * b2 + a.bytes[4 * i + 3] * b3);
}

EQ_PRIMITIVE vec rotate(vec v, int count) {
    const lanes a = {v};
    EQ_EACH_LANE(words[i] = a.words[(i + count) % EQ_LANES]);
}

EQ_INLINE int32_t lane_of(vec v, int lane) {
    return v[lane];
}

/* Writes two vectors, whose lanes come from `even` and `odd` in turn. */
EQ_PRIMITIVE void zip(vec even, vec odd, vec *result) {
    const lanes sources[2] = {{even}, {odd}};
    lanes *zipped = (lanes *)result;
    for (int i = 0; i < 2 * EQ_LANES; i++)
        zipped[i / EQ_LANES].words[i % EQ_LANES] = sources[i % 2].words[i / 2];
}
