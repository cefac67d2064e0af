#include "hexagon/dsp/dma.h"

enum { NEXT, CONTROL, SOURCE, DESTINATION, TYPE, SHAPE, STRIDES, OFFSETS };
enum { TWO_D = 1 << 24, BYPASS_CACHES = 3 << 28, TYPE_32_BITS = 9, TYPE_40_BITS = 10 };
#define DONE 0x80000000u

enum {
    MOST_ROWS = 0xFFFF,
    LONGEST_RUN = 0xFFFFFF,                             /* a lone row */
    WIDEST = __HEXAGON_ARCH__ < 75 ? 0xFFFF : 0xFFFFFF, /* rows and strides in 2D */
    PIECE = 8 << 20,
};

static void describe(volatile uint32_t *words, const eq_transfer *t) {
    const uint32_t from_high = (uint32_t)((uint64_t)t->from >> 32);
    const uint32_t to_high = (uint32_t)((uint64_t)t->to >> 32);
    words[NEXT] = words[OFFSETS] = 0;
    words[SOURCE] = (uint32_t)t->from;
    words[DESTINATION] = (uint32_t)t->to;
    if (t->rows == 1 && !(from_high | to_high)) {
        words[CONTROL] = BYPASS_CACHES | t->row_bytes;
    } else if (__HEXAGON_ARCH__ < 75) {
        words[CONTROL] = BYPASS_CACHES | TWO_D;
        words[TYPE] = 0;
        words[SHAPE] = t->row_bytes | t->rows << 16;
        words[STRIDES] = t->from_stride | t->to_stride << 16;
    } else {
        words[CONTROL] = BYPASS_CACHES | TWO_D | t->to_stride;
        words[TYPE] =
            from_high | to_high ? TYPE_40_BITS | from_high << 8 | to_high << 16 : TYPE_32_BITS;
        words[SHAPE] = t->row_bytes | t->rows << 24;
        words[STRIDES] = t->rows >> 8 | t->from_stride << 8;
    }
}

void eq_dma_wait(eq_dma_queue *queue, uint32_t ticket) {
    for (uint32_t status; (int32_t)(ticket - queue->completed) > 0; queue->completed++)
        while (!(queue->ring[queue->completed % EQ_DMA_RING].words[CONTROL] & DONE))
            __asm__ volatile("%0 = dmpoll" : "=r"(status) : : "memory");
    __asm__ volatile("" : : : "memory");
}

static void submit(eq_dma_engine *engine, eq_dma_queue *queue, eq_transfer t) {
    if (t.rows == 1) t.from_stride = t.to_stride = t.row_bytes;
    eq_dma_wait(queue, queue->pushed - EQ_DMA_RING + 1);
    eq_descriptor *descriptor = &queue->ring[queue->pushed++ % EQ_DMA_RING];
    describe(descriptor->words, &t);
    __asm__ volatile("release(%0):at" : : "r"(descriptor) : "memory");
    if (engine->tail)
        __asm__ volatile("dmlink(%0, %1)" : : "r"(engine->tail), "r"(descriptor) : "memory");
    else
        __asm__ volatile("dmstart(%0)" : : "r"(descriptor) : "memory");
    engine->tail = descriptor;
}

static bool too_wide(const eq_transfer *t) {
    if (t->rows == 1) return t->row_bytes > LONGEST_RUN;
    return t->row_bytes > WIDEST || t->from_stride > WIDEST || t->to_stride > WIDEST;
}

/* Too many rows go in groups. Rows that are too wide, or too far apart, go one by one. */
static void submit_in_pieces(eq_dma_engine *engine, const eq_transfer *t) {
    const uint32_t rows = too_wide(t) ? 1 : MOST_ROWS, bytes = too_wide(t) ? PIECE : t->row_bytes;
    for (uint32_t row = 0; row < t->rows; row += rows)
        for (uint32_t at = 0; at < t->row_bytes; at += bytes) {
            eq_transfer piece = *t;
            piece.from += row * t->from_stride + at;
            piece.to += row * t->to_stride + at;
            piece.rows = eq_min(rows, t->rows - row);
            piece.row_bytes = eq_min(bytes, t->row_bytes - at);
            submit(engine, &engine->secondary, piece);
        }
    eq_dma_wait(&engine->secondary, engine->secondary.pushed);
}

void eq_dma_push(eq_dma_engine *engine, eq_dma_queue *queue, eq_transfer t) {
    if (t.from_stride == t.row_bytes && t.to_stride == t.row_bytes) {
        t.row_bytes *= t.rows;
        t.rows = 1;
    }
    if (too_wide(&t) || t.rows > MOST_ROWS)
        submit_in_pieces(engine, &t);
    else
        submit(engine, queue, t);
}
