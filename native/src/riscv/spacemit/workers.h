/* The only threads that run matrix instructions: one pinned to each preferred core, and each has
 * passed the known-answer check there. The caller's thread is never moved. */
#ifndef EQ_SPACEMIT_WORKERS_H
#define EQ_SPACEMIT_WORKERS_H

#include "riscv/ime.h"

typedef void eq_ime_work(void *context, int cpu);

/* Starts the workers on first use, and gives their CPUs. Without any, `*obstacle` says why.
 * A forked child starts its own, and may find none although its parent had one. */
uint64_t eq_ime_worker_cores(const eq_ime_unit *unit, const char **obstacle);

/* Runs `work` once on each of at most `threads` workers, and waits. Callers take turns. */
void eq_ime_run_workers(const eq_ime_unit *unit, int threads, eq_ime_work *work, void *context);

#endif
