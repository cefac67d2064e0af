/* Each thread of a job starts on its own share of the tasks, so that it meets the same memory call
 * after call, and then helps with the others' shares. A job is only offered to a worker: the caller
 * takes the offer back when it has run out of tasks, and so never waits for a worker to wake. */
#include "core/pool.h"

#include <stdatomic.h>

#include "core/error.h"
#include "os/cpu.h"
#include "os/os.h"

/* An idle worker stays awake this long: enough to bridge the gaps between a model's operators. */
enum { SPIN_NANOSECONDS = 200000, SPINS_PER_YIELD = 256 };

enum { IDLE, ASLEEP, OFFERED, WORKING };

typedef struct {
    eq_task *task;
    void *context;
    int threads;
} job;

typedef struct {
    _Alignas(2 * EQ_CACHE_LINE) atomic_int state;
    job offer;
    eq_os_event *wake;
    /* The thread's share. Apart from `state`, which an idle worker polls. */
    _Alignas(EQ_CACHE_LINE) atomic_size_t next;
    size_t end;
} seat;

static seat seats[EQ_MAX_THREADS]; /* seat 0 is the caller's */
static atomic_bool taken, watching_forks;
static int workers; /* guarded by `taken` */
static atomic_int default_threads;

static bool change_state(seat *s, int from, int to) {
    return atomic_compare_exchange_strong(&s->state, &from, to);
}

static void run_tasks(job work, int self) {
    for (int i = 0; i < work.threads; i++) {
        seat *owner = &seats[(self + i) % work.threads];
        while (atomic_load_explicit(&owner->next, memory_order_relaxed) < owner->end) {
            const size_t index = atomic_fetch_add_explicit(&owner->next, 1, memory_order_relaxed);
            if (index < owner->end) work.task(work.context, index, self);
        }
    }
}

/* Spins for a moment while the seat is in `state`, and says whether it still is. */
static bool stays_in(seat *s, int state) {
    for (int spin = 0; spin < SPINS_PER_YIELD; spin++) {
        if (atomic_load_explicit(&s->state, memory_order_acquire) != state) return false;
        eq_cpu_relax();
    }
    eq_os_yield(); /* the thread that we wait for may need this CPU */
    return true;
}

static void await_offer(seat *s) {
    if (!stays_in(s, IDLE)) return;
    const uint64_t deadline = eq_os_nanoseconds() + SPIN_NANOSECONDS;
    while (stays_in(s, IDLE)) {
        if (eq_os_nanoseconds() < deadline) continue;
        if (change_state(s, IDLE, ASLEEP)) eq_os_event_wait(s->wake);
        return;
    }
}

static void serve(void *argument) {
    seat *s = argument;
    for (;;) {
        await_offer(s);
        if (!change_state(s, OFFERED, WORKING)) continue;
        run_tasks(s->offer, (int)(s - seats));
        atomic_store_explicit(&s->state, IDLE, memory_order_release);
    }
}

/* A forked child has none of the workers, and their events may be locked. */
static void forget_workers(void) {
    for (int i = 1; i < EQ_MAX_THREADS && seats[i].wake; i++) {
        seats[i].wake = NULL;
        atomic_store(&seats[i].state, IDLE);
    }
    workers = 0;
    atomic_store(&default_threads, 0);
    atomic_store(&taken, false);
}

/* Threads that race here register twice, which does no harm. */
static bool watch_forks(void) {
    if (!atomic_load(&watching_forks) && eq_os_after_fork(forget_workers))
        atomic_store(&watching_forks, true);
    return atomic_load(&watching_forks);
}

/* Returns how many of `threads` there are; the system may refuse some. */
static int hire(int threads) {
    while (workers + 1 < threads) {
        seat *s = &seats[workers + 1];
        if (!s->wake) s->wake = eq_os_event_create();
        if (!s->wake || !eq_os_start_thread(serve, s)) return workers + 1;
        workers++;
    }
    return threads;
}

void eq_parallel(int threads, size_t count, eq_task *task, void *context) {
    threads = (int)eq_min((size_t)threads, count);
    if (threads < 2 || !watch_forks() || atomic_exchange(&taken, true)) {
        for (size_t i = 0; i < count; i++) task(context, i, 0);
        return;
    }
    const job work = {task, context, hire(threads)};
    const size_t share = count / (size_t)work.threads, extra = count % (size_t)work.threads;
    for (size_t i = 0, start = 0; i < (size_t)work.threads; start = seats[i++].end) {
        atomic_store_explicit(&seats[i].next, start, memory_order_relaxed);
        seats[i].end = start + share + (i < extra);
    }
    for (int i = 1; i < work.threads; i++) {
        seats[i].offer = work;
        if (atomic_exchange(&seats[i].state, OFFERED) == ASLEEP) eq_os_event_signal(seats[i].wake);
    }
    run_tasks(work, 0);
    for (int i = 1; i < work.threads; i++)
        if (!change_state(&seats[i], OFFERED, IDLE))
            while (stays_in(&seats[i], WORKING)) continue;
    atomic_store_explicit(&taken, false, memory_order_release);
}

int eq_default_threads(void) {
    int threads = atomic_load(&default_threads);
    if (!threads) {
        watch_forks();
        threads = (int)eq_min((size_t)eq_os_cpu_count(), EQ_MAX_THREADS);
        atomic_store(&default_threads, threads);
    }
    return threads;
}

eq_status eq_resolve_threads(int *threads, eq_error *error) {
    if (*threads < 0)
        return eq_fail(error, EQ_ERROR_ARGUMENT,
                       "threads is %d; it must be 0 (the default) or more", *threads);
    *threads = *threads ? (int)eq_min((size_t)*threads, EQ_MAX_THREADS) : eq_default_threads();
    return EQ_OK;
}
