/* vmadot, and a panel's 32 rows as the lanes of one vector.
 *
 * A tile is SIDE rows of DEPTH bytes in one register. vmadot adds A times B's transpose to SIDE x
 * SIDE 32-bit sums in two. BYTES, HALVES, WORDS and PAIRS are the LMULs that hold 32 lanes. */
#pragma once
#if !defined(__riscv_v) || !defined(__riscv_zvfh)
#error "compile this file with the V and Zvfh extensions"
#endif

#include <riscv_vector.h>

#include "riscv/ime.h"

enum { DEPTH = 2 * SIDE, TILE_BYTES = SIDE * DEPTH, TILE_SUMS = SIDE * SIDE, ROWS = EQ_PANEL };

#define JOIN_(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_(a, b, c)
#define OF(lmul, intrinsic) JOIN(__riscv_, intrinsic, lmul)
typedef JOIN(vint8, BYTES, _t) row_bytes;
typedef JOIN(vuint32, WORDS, _t) row_words;
typedef JOIN(vint32, WORDS, _t) row_ints;
typedef JOIN(vfloat32, WORDS, _t) row_floats;
typedef JOIN(vint32, PAIRS, _t) row_pairs;

/* Stock assemblers lack most of these instructions, so they are spelled as numbers. */
#define SIGNED_BY_SIGNED 0xE200302B
#define UNSIGNED_BY_SIGNED 0xE200102B
#define INT4_UNSIGNED_BY_SIGNED 0xC200102B
#define INT4_UNSIGNED_BY_UNSIGNED 0xC200002B
__asm__(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,"
        "31\n.set .Lv\\n,\\n\n.endr");

/* `count` products, each into the next two registers of `sums`. `a_next` and `b_next` are 1 for an
 * operand that has a register for each product, and 0 for one that they share. */
#define TEXT(x) #x
#define VMADOT(form, count, sums, a, a_next, b, b_next)                                            \
    __asm__ volatile("vsetvli t0,zero,e8,m1,ta,ma\n.irp t,0,1,2,3\n.if \\t<%3\n"                   \
                     ".insn 4," TEXT(form) "+((.L%0+2*\\t)<<7)+((.L%1+" #a_next "*\\t)<<15)"       \
                                           "+((.L%2+" #b_next "*\\t)<<20)\n.endif\n.endr"          \
                     : "+&vr"(sums)                                                                \
                     : "vr"(a), "vr"(b), "n"(count)                                                \
                     : "t0", "vl", "vtype")

/* A compiler would keep a group of zeros for the whole loop, and spill the sums instead. */
#define CLEAR_(sums, lmul)                                                                         \
    __asm__ volatile("vsetvli t0,zero,e8," #lmul ",ta,ma\nvmv.v.i %0,0"                            \
                     : "=vr"(sums)::"t0", "vl", "vtype")
#define CLEAR(sums, lmul) CLEAR_(sums, lmul)

/* Loads whole registers, which needs no vsetvli. */
#define WHOLE(type, address) (*(const type *)(const void *)(address))

EQ_INLINE row_words load_words(const uint32_t *words) {
    return WHOLE(row_words, words);
}

EQ_INLINE row_words load_plane(const uint32_t *plane, int bits, int quad, int to) {
    const int from = eq_quad_shift(bits, quad);
    row_words words = load_words(plane + eq_quad_word(bits, quad));
    if (from > to) words = __riscv_vsrl(words, (size_t)(from - to), ROWS);
    if (from < to) words = __riscv_vsll(words, (size_t)(to - from), ROWS);
    return bits == 8 ? words : __riscv_vand(words, eq_quad_mask(bits) << to, ROWS);
}

/* eq_widen_quad, for every row. */
EQ_INLINE row_words widen_quad(const eq_format *f, eq_step step, int quad) {
    const row_words low = load_plane(step.low, f->low.bits, quad, 0);
    if (!f->high.bits) return low;
    return __riscv_vor(low, load_plane(step.high, f->high.bits, quad, f->low.bits), ROWS);
}

EQ_INLINE row_floats load_halves(const uint16_t *halves) {
    return __riscv_vfwcvt_f(OF(HALVES, vle16_v_f16)((const void *)halves, ROWS), ROWS);
}

EQ_INLINE row_floats times_bytes(row_floats d, row_bytes factors) {
    return __riscv_vfmul(d, __riscv_vfwcvt_f(__riscv_vsext_vf2(factors, ROWS), ROWS), ROWS);
}

/* The two parts of eq_group_affine, for every row. */
EQ_INLINE row_floats load_scales(const eq_format *f, eq_step step, int group) {
    const row_floats d = load_halves(eq_step_d(step));
    if (f->scales == EQ_SCALES_NONE) return d;
    const uint8_t *at = step.header + eq_header_scales(f, step.group + (size_t)group);
    const row_bytes scales = OF(BYTES, vle8_v_i8)((const int8_t *)at, ROWS);
    return times_bytes(d, f->scales == EQ_SCALES_NIBBLES ? __riscv_vand(scales, 15, ROWS) : scales);
}

EQ_INLINE row_floats load_offsets(const eq_format *f, eq_step step, int group) {
    const row_floats dmin = load_halves(eq_step_dmin(step));
    if (f->scales == EQ_SCALES_NONE) return dmin;
    const uint8_t *at = step.header + eq_header_mins(f, step.group + (size_t)group);
    row_bytes mins = OF(BYTES, vle8_v_i8)((const int8_t *)at, ROWS);
    if (f->scales == EQ_SCALES_NIBBLES) mins = __riscv_vand(__riscv_vsra(mins, 4, ROWS), 15, ROWS);
    return times_bytes(dmin, __riscv_vneg(mins, ROWS));
}

EQ_INLINE void store_row(const eq_ime_product *p, size_t row, row_floats sums) {
    if (p->args.addend) {
        const float *addend = p->args.addend + row * p->args.addend_stride;
        sums = __riscv_vfadd(sums, OF(WORDS, vle32_v_f32)(addend, p->width), p->width);
    }
    __riscv_vse32(p->args.y + row * p->args.y_stride, sums, p->width);
}
