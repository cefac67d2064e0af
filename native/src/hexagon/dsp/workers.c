#include "hexagon/dsp/workers.h"

#include <stdatomic.h>

#include "hexagon/dsp/services.h"

enum { STACK = 32 << 10, PRIORITY = 192, HVX_128_BYTES = 1 };

static eq_worker workers[EQ_MOST_WORKERS];
static uint32_t threads[EQ_MOST_WORKERS], count;
static eq_opaque barrier, starting;
static const eq_work *current; /* NULL tells the threads to end */
static _Atomic uint32_t first_unfinished;

static void take_part(eq_worker *worker) {
    const eq_work *work = current;
    const bool has_unit = qurt_hvx_lock(HVX_128_BYTES) == 0;
    /* Only a failure in an earlier job ends the loop, so every thread meets the same barriers. */
    for (uint32_t job = 0, failed = UINT32_MAX; job < work->request->job_count && failed >= job;) {
        if (!has_unit || !eq_run_job(worker, work, &work->request->jobs[job]))
            first_unfinished = job;
        job++;
        qurt_barrier_wait(&barrier);
        failed = first_unfinished;
    }
    if (has_unit) qurt_hvx_unlock();
    qurt_barrier_wait(&barrier);
}

static void serve(void *worker) {
    qurt_mutex_lock(&starting);
    qurt_mutex_unlock(&starting);
    while (qurt_barrier_wait(&barrier), current) take_part(worker);
    qurt_thread_exit(0);
}

/* The barrier is sized last, for as many threads as did start. */
void eq_start_workers(void) {
    static _Alignas(EQ_VECTOR) uint8_t stacks[EQ_MOST_WORKERS - 1][STACK];
    const uint32_t wanted = eq_min(qurt_hvx_get_units() >> 8 & 255, EQ_MOST_WORKERS);
    qurt_mutex_init(&starting);
    qurt_mutex_lock(&starting);
    for (count = 1; count < wanted; count++) {
        eq_thread_attributes attributes = {.name = "edgequant",
                                           .priority = PRIORITY,
                                           .all_ones = 255,
                                           .trace_id = 0xFFFE,
                                           .stack_size = STACK,
                                           .stack = stacks[count - 1]};
        workers[count].index = count;
        if (qurt_thread_create(&threads[count], &attributes, serve, &workers[count])) break;
    }
    qurt_barrier_init(&barrier, count);
    qurt_mutex_unlock(&starting);
}

void eq_stop_workers(void) {
    current = NULL;
    qurt_barrier_wait(&barrier);
    for (int status; count > 1;) qurt_thread_join(threads[--count], &status);
    qurt_barrier_destroy(&barrier);
    qurt_mutex_destroy(&starting);
}

uint32_t eq_worker_count(void) {
    return count;
}

uint32_t eq_run_work(const eq_work *work) {
    current = work;
    first_unfinished = work->request->job_count;
    workers[0].engine.tail = NULL; /* each call may come on another thread, with its own engine */
    qurt_barrier_wait(&barrier);
    take_part(&workers[0]);
    return first_unfinished;
}
