/* The DMA engine of a thread. Each stream has a queue; all queues feed one hardware chain, which
 * completes in order. */
#ifndef EQ_DMA_H
#define EQ_DMA_H

#include "core/base.h"

/* Only v81 reaches past 4 GiB, and 64-bit arithmetic would cost the others registers. */
#if defined(__HEXAGON_ARCH__) && __HEXAGON_ARCH__ < 81
typedef uint32_t eq_dma_address;
#else
typedef uint64_t eq_dma_address;
#endif

typedef struct {
    eq_dma_address to, from;
    uint32_t to_stride, from_stride, row_bytes, rows;
} eq_transfer;

enum { EQ_DMA_RING = 16 };

typedef struct {
    _Alignas(64) volatile uint32_t words[8];
} eq_descriptor;

/* Starts as zeros. A ticket is a value of `pushed`. */
typedef struct {
    eq_descriptor ring[EQ_DMA_RING];
    uint32_t pushed, completed;
} eq_dma_queue;

/* Starts as zeros. */
typedef struct {
    eq_dma_queue secondary; /* for the pieces of transfers that no one descriptor can hold */
    eq_descriptor *tail;
} eq_dma_engine;

/* Starts a transfer of any size but zero. */
void eq_dma_push(eq_dma_engine *engine, eq_dma_queue *queue, eq_transfer transfer);
/* Returns once all that was pushed before the ticket was taken has arrived. */
void eq_dma_wait(eq_dma_queue *queue, uint32_t ticket);

#endif
