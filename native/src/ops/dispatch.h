/* How operator kernels share work among threads. */
#ifndef EQ_DISPATCH_H
#define EQ_DISPATCH_H

#include "backend/backend.h"
#include "ops/view.h"

/* `worker` is below eq_workers. */
typedef void eq_range(const void *context, int64_t first, int64_t end, int worker);

/* The threads that are worth using for `units` that each cost as much as adding `cost` floats. */
int eq_workers(const eq_call *call, int64_t units, int64_t cost);
/* Covers the units with ranges. A unit's result must not depend on the range that it falls in. */
eq_status eq_for_ranges(const eq_call *call, int64_t units, int64_t cost, eq_range *range,
                        const void *context);

eq_status eq_run_reference(const eq_call *call);

/* Rewrites views of one shape to have as few and as long rows as they can. With `reorder`, the
 * first view's strides also come to ascend; without it, rows keep the stride of their items. */
void eq_simplify(eq_view *views, int count, bool reorder);

#endif
