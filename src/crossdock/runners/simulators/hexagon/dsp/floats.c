// HVX's float instructions, lane by lane in IEEE arithmetic.
//
// The real qf32 and qf16 encodings are not IEEE, and neither are these: the bits are rotated, so
// code that mixes the two gets nonsense here too. Only zero is the same in both. A result that is
// not finite becomes NaN, because infinities do not survive the real formats' arithmetic.
#include "simulator.h"

#define LANE static inline __attribute__((always_inline))
#define AS(type, value) __builtin_bit_cast(type, value)

LANE float get_sf(const vector_pair *x, int i) {
    return AS(float, x->words[i]);
}

LANE void put_sf(vector_pair *x, int i, float value) {
    x->words[i] = AS(uint32_t, value);
}

LANE float get_qf32(const vector_pair *x, int i) {
    return AS(float, __builtin_rotateright32(x->words[i], 9));
}

LANE void put_qf32(vector_pair *x, int i, float value) {
    uint32_t bits = __builtin_rotateleft32(AS(uint32_t, value), 9);
    x->words[i] = (bits & 0xff) == 0xff ? UINT32_MAX : bits;
}

// Inline, since calls are slow under QEMU. The scale turns subnormals into normals as well.
LANE float widen(uint16_t half) {
    uint32_t sign = (half & 0x8000u) << 16, rest = (half & 0x7fffu) << 13;
    if ((half & 0x7c00) == 0x7c00) return AS(float, sign | 0x7f800000 | rest);
    return AS(float, sign | rest) * 0x1p112f;
}

LANE float get_hf(const vector_pair *x, int i) {
    return widen(x->halves[i]);
}

LANE void put_hf(vector_pair *x, int i, float value) {
    x->halves[i] = AS(uint16_t, (_Float16)value);
}

LANE float get_qf16(const vector_pair *x, int i) {
    return widen(__builtin_rotateright16(x->halves[i], 6));
}

LANE void put_qf16(vector_pair *x, int i, float value) {
    uint16_t bits = __builtin_rotateleft16(AS(uint16_t, (_Float16)value), 6);
    x->halves[i] = (bits & 31) == 31 ? UINT16_MAX : bits;
}

LANE float get_w(const vector_pair *x, int i) {
    return (int32_t)x->words[i];
}

LANE void put_w(vector_pair *x, int i, float value) {
    x->words[i] = __builtin_HEXAGON_F2_conv_sf2w_chop(value);
}

LANE float get_h(const vector_pair *x, int i) {
    return (int16_t)x->halves[i];
}

LANE void put_h(vector_pair *x, int i, float value) {
    x->halves[i] = __builtin_HEXAGON_A2_sath(__builtin_HEXAGON_F2_conv_sf2w_chop(value));
}

enum { sf_lanes = 32, qf32_lanes = 32, w_lanes = 32, hf_lanes = 64, qf16_lanes = 64, h_lanes = 64 };

#define vadd(a, b) ((a) + (b))
#define vsub(a, b) ((a) - (b))
#define vmpy(a, b) ((a) * (b))
#define vmax(a, b) __builtin_fmaxf(a, b)
#define vmin(a, b) __builtin_fminf(a, b)

// A pair holds the even lanes of a half-width vector in its low vector, and the odd in its high.
#define IN_PAIR(i) ((i) / 2 + (i) % 2 * 32)

// Each shape gives FORM a name, the syntax, the oldest architecture, the lanes and one lane's work.
#define BINARY(arch, D, op, U, V)                                                                  \
    FORM(D##_##op##_##U##_##V, "Vd32." #D "=" #op "(Vu32." #U ",Vv32." #V ")", arch, D##_lanes,    \
         put_##D(d, i, op(get_##U(u, i), get_##V(v, i))))
#define WIDENING(arch, D, op, U, V)                                                                \
    FORM(D##_##op##_##U##_##V, "Vdd32." #D "=" #op "(Vu32." #U ",Vv32." #V ")", arch, 64,          \
         put_##D(d, IN_PAIR(i), op(get_##U(u, i), get_##V(v, i))))
#define CONVERSION(D, U)                                                                           \
    FORM(D##_from_##U, "Vd32." #D "=Vu32." #U, 0, D##_lanes, put_##D(d, i, get_##U(u, i)))
#define GREATER(U, lanes)                                                                          \
    FORM(greater_##U, "Qd4=vcmp.gt(Vu32." #U ",Vv32." #U ")", 0, U##_lanes,                        \
         d->lanes[i] = -(get_##U(u, i) > get_##U(v, i)))
#define SUMS(op, Q, F) BINARY(0, Q, op, F, F) BINARY(0, Q, op, Q, F) BINARY(0, Q, op, Q, Q)
#define IEEE(op) BINARY(79, sf, op, sf, sf) BINARY(79, hf, op, hf, hf) WIDENING(79, sf, op, hf, hf)

// clang-format off
#define FORMS                                                                                      \
    SUMS(vadd, qf32, sf) SUMS(vsub, qf32, sf)                                                      \
    SUMS(vadd, qf16, hf) SUMS(vsub, qf16, hf) SUMS(vmpy, qf16, hf)                                 \
    BINARY(0, qf32, vmpy, sf, sf) BINARY(0, qf32, vmpy, qf32, qf32)                                \
    WIDENING(0, qf32, vmpy, hf, hf) WIDENING(0, qf32, vmpy, qf16, hf)                              \
    WIDENING(0, qf32, vmpy, qf16, qf16)                                                            \
    BINARY(0, sf, vmax, sf, sf) BINARY(0, sf, vmin, sf, sf) GREATER(sf, words)                     \
    BINARY(0, hf, vmax, hf, hf) BINARY(0, hf, vmin, hf, hf) GREATER(hf, halves)                    \
    CONVERSION(sf, qf32) CONVERSION(sf, w) CONVERSION(w, sf)                                       \
    CONVERSION(hf, qf16) CONVERSION(hf, h) CONVERSION(h, hf)                                       \
    FORM(narrow, "Vd32.hf=Vuu32.qf32", 0, 64, put_hf(d, i, get_qf32(u, IN_PAIR(i))))               \
    IEEE(vadd) IEEE(vsub) IEEE(vmpy)                                                               \
    FORM(ieee_widen, "Vdd32.sf=vcvt(Vu32.hf)", 79, 64, put_sf(d, IN_PAIR(i), get_hf(u, i)))        \
    FORM(ieee_narrow, "Vd32.hf=vcvt(Vu32.sf,Vv32.sf)", 79, 64,                                     \
         put_hf(d, i, get_sf(i % 2 ? v : u, i / 2)))
// clang-format on

#define FORM(name, syntax, arch, lanes, work)                                                      \
    static void name(struct operands *operands) {                                                  \
        __attribute__((unused)) vector_pair *u = &operands->u, *v = &operands->v;                  \
        vector_pair *d = &operands->d;                                                             \
        _Pragma("unroll 8") for (int i = 0; i < lanes; i++) work;                                  \
    }
FORMS
#undef FORM

#define FORM(name, syntax, arch, lanes, work) {syntax, name, arch},
const struct model float_models[] = {FORMS{0}};
