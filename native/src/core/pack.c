#include "core/pack.h"

#include <string.h>

#include "core/block.h"
#include "core/shape.h"

EQ_INLINE void pack_plane(const uint8_t *codes, int bits, int shift, uint32_t *words) {
    EQ_UNROLL
    for (int word = 0; word < bits; word++) {
        uint32_t packed = 0;
        EQ_UNROLL
        for (int bit = 0; bit < 8; bit += bits, codes += 4)
            packed |= (eq_read_le32(codes) >> shift & eq_quad_mask(bits)) << bit;
        words[word * EQ_PANEL] = packed;
    }
}

EQ_INLINE void pack_block(const eq_format *f, const eq_block *block, size_t row, uint32_t *words,
                          uint8_t *header) {
    for (int col = 0; col < f->block; col += EQ_STEP, words += eq_step_words(f)) {
        pack_plane(block->codes + col, f->low.bits, 0, words + row);
        pack_plane(block->codes + col, f->high.bits, f->low.bits,
                   words + f->low.bits * EQ_PANEL + row);
    }
    ((uint16_t *)header)[row] = block->d;
    if (eq_has_offset(f)) ((uint16_t *)(header + EQ_HEADER_DMIN))[row] = block->dmin;
    if (f->scales == EQ_SCALES_NONE) return;
    for (size_t g = 0; g < (size_t)eq_groups(f); g++) {
        uint8_t *scale = header + eq_header_scales(f, g) + row;
        *scale = (uint8_t)block->scales[g];
        if (f->scales == EQ_SCALES_NIBBLES) *scale |= (uint8_t)(block->mins[g] << 4);
        if (f->scales == EQ_SCALES_PAIRS6) header[eq_header_mins(f, g) + row] = block->mins[g];
    }
}

static void unpack_block(const eq_format *f, eq_panel panel, size_t index, size_t row,
                         eq_block *block) {
    const size_t steps = f->block / EQ_STEP;
    for (size_t s = 0; s < steps; s++) {
        const eq_step step = eq_step_of(f, panel, index * steps + s);
        for (int quad = 0; quad < EQ_QUADS; quad++)
            eq_write_le32(block->codes + s * EQ_STEP + quad * 4, eq_widen_quad(f, step, quad, row));
    }
    const eq_step first = eq_step_of(f, panel, index * steps);
    block->d = eq_step_d(first)[row];
    block->dmin = eq_has_offset(f) ? eq_step_dmin(first)[row] : 0;
    if (f->scales == EQ_SCALES_NONE) return;
    for (size_t g = 0; g < (size_t)eq_groups(f); g++) {
        const uint8_t scale = first.header[eq_header_scales(f, g) + row];
        const uint8_t min = first.header[eq_header_mins(f, g) + row];
        block->scales[g] = (int8_t)(f->scales == EQ_SCALES_NIBBLES ? scale & 15 : scale);
        block->mins[g] = f->scales == EQ_SCALES_NIBBLES ? min >> 4 : min;
    }
}

EQ_INLINE void pack(const eq_format *f, eq_tensor *w, size_t panel, const uint8_t *blocks) {
    const size_t rows = eq_min(EQ_PANEL, w->rows - panel * EQ_PANEL);
    const size_t row_bytes = eq_row_bytes(f, w->cols);
    uint8_t *data = w->data + panel * w->data_stride;
    uint8_t *headers = w->headers + panel * w->header_stride;
    if (rows < EQ_PANEL) {
        memset(data, 0, w->data_stride);
        memset(headers, 0, w->header_stride);
    }
    blocks += panel * EQ_PANEL * row_bytes;
    /* Short runs of each row in turn: both sides then stay in the first-level cache. */
    const size_t count = w->cols / f->block, run = eq_ceil_div(128, f->bytes);
    for (size_t start = 0; start < count; start += run)
        for (size_t row = 0; row < rows; row++)
            for (size_t i = start; i < eq_min(start + run, count); i++) {
                const uint8_t *bytes = blocks + row * row_bytes + i * f->bytes;
                if (f->type == EQ_F32) {
                    ((uint32_t *)data)[i * EQ_PANEL + row] = eq_read_le32(bytes);
                } else if (eq_is_float(f)) {
                    ((uint16_t *)data)[i * EQ_PANEL + row] = eq_read_le16(bytes);
                } else {
                    eq_block block;
                    eq_read_block(f, bytes, &block);
                    pack_block(f, &block, row,
                               (uint32_t *)data + i * (f->block / EQ_STEP) * eq_step_words(f),
                               headers + i * eq_header_bytes(f));
                }
            }
}

void eq_pack_panel(eq_tensor *w, size_t panel, const uint8_t *blocks) {
#define PACK(NAME)                                                                                 \
    if (w->type == EQ_##NAME) pack(&eq_format_##NAME, w, panel, blocks);
    EQ_EACH_FORMAT(PACK)
}

void eq_unpack_panel(const eq_tensor *w, size_t index, uint8_t *blocks) {
    const eq_format *f = eq_format_of(w->type);
    const eq_panel panel = eq_panel_of(w, index);
    uint8_t *bytes = blocks + index * EQ_PANEL * eq_row_bytes(f, w->cols);
    for (size_t row = 0; row < eq_min(EQ_PANEL, w->rows - index * EQ_PANEL); row++)
        for (size_t i = 0; i < w->cols / f->block; i++, bytes += f->bytes) {
            if (f->type == EQ_F32) {
                eq_write_le32(bytes, ((const uint32_t *)panel.data)[i * EQ_PANEL + row]);
            } else if (eq_is_float(f)) {
                eq_write_le16(bytes, ((const uint16_t *)panel.data)[i * EQ_PANEL + row]);
            } else {
                eq_block block;
                unpack_block(f, panel, i, row, &block);
                eq_write_block(f, &block, bytes);
            }
        }
}
