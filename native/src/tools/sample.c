#include "tools/sample.h"

#include "core/half.h"

static float sample_float(uint32_t *seed) {
    return (float)eq_random(seed) * 0x1p-15f - 1;
}

void eq_sample_floats(uint32_t *seed, float *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = sample_float(seed);
}

static uint16_t sample_half(uint32_t *seed) {
    return (uint16_t)((eq_random(seed) & 0x8FFF) | 0x2000);
}

void eq_sample_blocks(uint32_t *seed, const eq_format *f, int fill, uint8_t *blocks, size_t size) {
    for (uint8_t *block = blocks; block < blocks + size; block += f->bytes) {
        if (f->type == EQ_F32) {
            eq_write_le32(block, eq_float_bits(sample_float(seed)));
        } else if (f->type == EQ_BF16) {
            eq_write_le16(block, eq_float_to_bfloat(sample_float(seed)));
        } else {
            for (int i = 0; i < f->bytes; i++)
                block[i] = (uint8_t)(fill < 0 ? eq_random(seed) >> 8 : (uint32_t)fill);
            eq_write_le16(block + f->d_at, sample_half(seed));
            if (eq_has_offset(f)) eq_write_le16(block + f->dmin_at, sample_half(seed));
        }
    }
}
