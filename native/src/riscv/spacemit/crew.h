/* The only threads that run matrix instructions: one pinned to each preferred core, and each has
 * passed the known-answer check there. The caller's thread is never moved. */
#ifndef EQ_SPACEMIT_CREW_H
#define EQ_SPACEMIT_CREW_H

#include "riscv/ime.h"

typedef void eq_crew_work(void *context, int cpu);

/* Starts the crew on first use, and gives its CPUs. Without any, `*obstacle` says why.
 * A forked child starts its own, and may find none although its parent had one. */
uint64_t eq_crew_cores(const eq_ime_unit *unit, const char **obstacle);

/* Runs `work` once on each of at most `threads` workers, and waits. Callers take turns. */
void eq_crew_run(const eq_ime_unit *unit, int threads, eq_crew_work *work, void *context);

#endif
