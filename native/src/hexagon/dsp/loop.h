/* The one loop that serves every operator: DDR -> VTCM -> HVX -> DDR, double-buffered. */
#ifndef EQ_HEXAGON_LOOP_H
#define EQ_HEXAGON_LOOP_H

#include "hexagon/dsp/dma.h"
#include "hexagon/protocol.h"

/* A batch, with its buffers and its VTCM at hand. */
typedef struct {
    const eq_request *request;
    const uint32_t *row_offsets;
    eq_dma_address addresses[EQ_MOST_MAPPINGS];
    uint8_t *vtcm;
    uint32_t workers;
} eq_work;

/* Starts as zeros, but for its index. */
typedef struct {
    eq_dma_queue queues[EQ_JOB_STREAMS];
    eq_dma_engine engine;
    uint32_t index;
} eq_worker;

/* Runs a worker's share of a job. False if it met numbers that it must leave to the CPU. */
bool eq_run_job(eq_worker *worker, const eq_work *work, const eq_job *job);

#endif
