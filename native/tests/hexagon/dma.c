/* DMA at its least convenient: a transfer spoils its destination at once, and reads its source only
 * when it is waited for. With FAULTY_DMA it also shifts each row by a byte. */
#include "hexagon/dsp/dma.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PENDING = EQ_DMA_RING * 16 };

static _Thread_local struct {
    eq_transfer transfer;
    eq_dma_queue *queue;
} chain[MOST_PENDING];
static _Thread_local size_t head, tail;

static void *row_at(eq_dma_address start, uint32_t stride, size_t row) {
    return (void *)(uintptr_t)(start + row * stride);
}

void eq_dma_wait(eq_dma_queue *queue, uint32_t ticket) {
    while ((int32_t)(ticket - queue->completed) > 0) {
        const eq_transfer t = chain[head % MOST_PENDING].transfer;
        const size_t lost = getenv("FAULTY_DMA") != NULL;
        for (size_t row = 0; row < t.rows; row++)
            memcpy((char *)row_at(t.to, t.to_stride, row) + lost,
                   row_at(t.from, t.from_stride, row), t.row_bytes - lost);
        chain[head++ % MOST_PENDING].queue->completed++;
    }
}

void eq_dma_push(eq_dma_engine *engine, eq_dma_queue *queue, eq_transfer t) {
    (void)engine;
    if (!t.rows || !t.row_bytes) abort();
    eq_dma_wait(queue, ++queue->pushed - EQ_DMA_RING);
    for (size_t row = 0; row < t.rows; row++)
        memset(row_at(t.to, t.to_stride, row), 0xFF, t.row_bytes);
    chain[tail % MOST_PENDING].transfer = t;
    chain[tail++ % MOST_PENDING].queue = queue;
}
