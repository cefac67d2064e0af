/* The primitives in HVX. Each float instruction has an asm statement, and so a packet, of its own,
 * which lets a simulator replace it. Before v79, results are qf32 and are converted at once. */
#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>

#define EQ_DEFINE_UNARY(name, text)                                                                \
    EQ_INLINE vec name(vec a) {                                                                    \
        vec result;                                                                                \
        __asm__(text : "=v"(result) : "v"(a));                                                     \
        return result;                                                                             \
    }
#define EQ_DEFINE_BINARY(name, text)                                                               \
    EQ_INLINE vec name(vec a, vec b) {                                                             \
        vec result;                                                                                \
        __asm__(text : "=v"(result) : "v"(a), "v"(b));                                             \
        return result;                                                                             \
    }

EQ_DEFINE_UNARY(f_from_int, "%0.sf = %1.w")
EQ_DEFINE_UNARY(f_truncate, "%0.w = %1.sf")
EQ_DEFINE_BINARY(f_max, "%0.sf = vmax(%1.sf, %2.sf)")
EQ_DEFINE_BINARY(f_min, "%0.sf = vmin(%1.sf, %2.sf)")

#if __HVX_ARCH__ >= 79
EQ_DEFINE_BINARY(f_add, "%0.sf = vadd(%1.sf, %2.sf)")
EQ_DEFINE_BINARY(f_sub, "%0.sf = vsub(%1.sf, %2.sf)")
EQ_DEFINE_BINARY(f_mul, "%0.sf = vmpy(%1.sf, %2.sf)")

EQ_INLINE vec f_mul_add(vec a, vec b, vec c) {
    return f_add(f_mul(a, b), c);
}
#else
EQ_DEFINE_UNARY(from_qf32, "%0.sf = %1.qf32")
EQ_DEFINE_BINARY(qf32_add, "%0.qf32 = vadd(%1.sf, %2.sf)")
EQ_DEFINE_BINARY(qf32_sub, "%0.qf32 = vsub(%1.sf, %2.sf)")
EQ_DEFINE_BINARY(qf32_mul, "%0.qf32 = vmpy(%1.sf, %2.sf)")
EQ_DEFINE_BINARY(qf32_accumulate, "%0.qf32 = vadd(%1.qf32, %2.sf)")

EQ_INLINE vec f_add(vec a, vec b) {
    return from_qf32(qf32_add(a, b));
}

EQ_INLINE vec f_sub(vec a, vec b) {
    return from_qf32(qf32_sub(a, b));
}

EQ_INLINE vec f_mul(vec a, vec b) {
    return from_qf32(qf32_mul(a, b));
}

EQ_INLINE vec f_mul_add(vec a, vec b, vec c) {
    return from_qf32(qf32_accumulate(qf32_mul(a, b), c));
}
#endif

EQ_INLINE vec dot_quads(vec sums, vec unsigned_bytes, int32_t signed_bytes) {
    return Q6_Vw_vrmpyacc_VwVubRb(sums, unsigned_bytes, signed_bytes);
}

EQ_INLINE vec rotate(vec v, int lanes) {
    return Q6_V_vror_VR(v, 4 * lanes);
}

EQ_INLINE int32_t lane_of(vec v, int lane) {
    return Q6_R_vextract_VR(v, 4 * lane);
}

EQ_INLINE void zip(vec even, vec odd, vec *result) {
    const HVX_VectorPair pair = Q6_W_vshuff_VVR(odd, even, -4);
    result[0] = Q6_V_lo_W(pair);
    result[1] = Q6_V_hi_W(pair);
}

EQ_INLINE vec widen_halves(vec v) {
    return Q6_V_lo_W(Q6_Wuw_vunpack_Vuh(v));
}

EQ_INLINE vec widen_bytes(vec v) {
    return widen_halves(Q6_V_lo_W(Q6_Wuh_vunpack_Vub(v)));
}

EQ_INLINE vec narrow_to_halves(vec v) {
    return Q6_Vh_vpacke_VwVw(v, v);
}

EQ_INLINE vec narrow_to_bytes(vec v) {
    return Q6_Vb_vpacke_VhVh(v, narrow_to_halves(v));
}
