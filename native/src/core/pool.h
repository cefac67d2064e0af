/* The process's one thread pool. */
#ifndef EQ_POOL_H
#define EQ_POOL_H

#include "core/base.h"
#include "edgequant.h"

enum { EQ_MAX_THREADS = 256 };

/* `worker` is below the job's thread count, and no two threads of a job share one: it can index
 * scratch memory. */
typedef void eq_task(void *context, size_t index, int worker);

/* Runs task(context, index, ...) once for each index below `count`, on the caller and on up to
 * threads - 1 workers, and returns when all are done. While the pool is taken, by another thread or
 * by an enclosing job, the caller runs every task itself. */
void eq_parallel(int threads, size_t count, eq_task *task, void *context);

/* Turns a public `threads` argument into a count from 1 to EQ_MAX_THREADS. */
eq_status eq_resolve_threads(int *threads, eq_error *error);

/* As many of `threads` as can each be given `grain` of the `work`; at least one. */
EQ_INLINE int eq_threads_for(int threads, size_t work, size_t grain) {
    return work < 2 * grain ? 1 : (int)eq_min((size_t)threads, work / grain);
}

#endif
