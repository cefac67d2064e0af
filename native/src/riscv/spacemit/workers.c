/* Compiled without V: on a K3, a thread must not touch the vector unit before it has moved. */
#define _GNU_SOURCE
#include "riscv/spacemit/workers.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "os/cpu.h"
#include "os/os.h"
#include "riscv/spacemit/board.h"

#ifdef __riscv_vector
#error "compile this file without the V extension"
#endif

enum { AWAKE_NANOSECONDS = 200000, STACK_BYTES = 1 << 20 };

typedef struct {
    int cpu;
    bool must_move;
    const char *obstacle;
    sem_t go;
} worker;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all of `pool` */
static struct {
    const eq_ime_unit *unit; /* NULL until the workers are started */
    const char *obstacle;
    worker workers[EQ_MAX_CORES];
    int count;
    eq_ime_work *work;
    void *context;
    atomic_int busy;
    sem_t done;
} pool;

static struct sigaction programs_action;
static sigjmp_buf trapped;
static _Atomic(pthread_t) checker;

static void on_trap(int number, siginfo_t *info, void *context) {
    (void)context;
    if (pthread_equal(pthread_self(), checker)) siglongjmp(trapped, 1);
    /* Another thread's. Its instruction traps again, for the program's own handler. */
    sigaction(number, &programs_action, NULL);
    if (info->si_code <= 0) raise(number);
}

static const char *check(void) {
    if (eq_cpu_vlen() != pool.unit->vlen) return "found the wrong VLEN on a matrix core";
    const struct sigaction ours = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    const char *volatile obstacle = "trapped in its known-answer check";
    checker = pthread_self();
    if (sigaction(SIGILL, &ours, &programs_action)) return "cannot catch SIGILL";
    if (!sigsetjmp(trapped, 1))
        obstacle = pool.unit->gives_known_answers() ? NULL : "failed its known-answer check";
    sigaction(SIGILL, &programs_action, NULL);
    return obstacle;
}

static const char *pin_and_check(const worker *self) {
    if (self->must_move) {
        const int file = open("/proc/set_ai_thread", O_WRONLY | O_CLOEXEC);
        const bool moved = file >= 0 && write(file, "0", 1) == 1;
        if (file >= 0) close(file);
        if (!moved) return "cannot move a thread through /proc/set_ai_thread";
    }
    const uint64_t mask = (uint64_t)1 << self->cpu;
    if (sched_setaffinity(0, sizeof mask, (const cpu_set_t *)&mask) || sched_getcpu() != self->cpu)
        return "cannot pin a thread to a matrix core";
    return check();
}

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore)) continue;
}

/* Stays awake for a moment, to bridge the gap between a model's matmuls. */
static void await_work(worker *self) {
    const uint64_t deadline = eq_os_nanoseconds() + AWAKE_NANOSECONDS;
    for (; eq_os_nanoseconds() < deadline; sched_yield())
        if (!sem_trywait(&self->go)) return;
    wait_for(&self->go);
}

static void *serve(void *argument) {
    worker *self = argument;
    const bool is_fit = !(self->obstacle = pin_and_check(self));
    sem_post(&pool.done);
    while (is_fit) {
        await_work(self);
        pool.work(pool.context, self->cpu);
        if (atomic_fetch_sub(&pool.busy, 1) == 1) sem_post(&pool.done);
    }
    return NULL;
}

/* The thread takes no signal but its own faults, so no handler of the program runs on its core. */
static const char *start_worker(worker *w) {
    static const int faults[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t i = 0; i < EQ_COUNT(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sem_init(&w->go, 0, 0);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const bool failed = pthread_create(&thread, &attributes, serve, w);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    if (failed) return "cannot start a thread";
    wait_for(&pool.done);
    return w->obstacle;
}

static void start(const eq_ime_unit *unit) {
    const eq_board *board = eq_spacemit_board();
    pool.unit = unit;
    pool.count = 0;
    pool.obstacle = "has no matrix core among this process's CPUs";
    sem_init(&pool.done, 0, 0);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed)) return;
    /* A K3 hides its A100 cores from threads that have not moved there. */
    bool must_move = unit->level == 2;
    for (int cpu = 0; cpu < EQ_MAX_CORES; cpu++)
        if (CPU_ISSET(cpu, &allowed) &&
            board->arch[cpu] == board->arch[__builtin_ctzll(board->preferred)])
            must_move = false;
    for (int cpu = 0; cpu < EQ_MAX_CORES; cpu++) {
        if (!(board->preferred >> cpu & 1) || !(must_move || CPU_ISSET(cpu, &allowed))) continue;
        worker *w = &pool.workers[pool.count];
        *w = (worker){.cpu = cpu, .must_move = must_move};
        const char *obstacle = start_worker(w);
        if (obstacle)
            pool.obstacle = obstacle;
        else
            pool.count++;
    }
}

static void lock_pool(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_pool(void) {
    pthread_mutex_unlock(&lock);
}

static void forget_workers(void) {
    pool.unit = NULL;
    unlock_pool();
}

static void watch_forks(void) {
    pthread_atfork(lock_pool, unlock_pool, forget_workers);
}

static void lock_started_pool(const eq_ime_unit *unit) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock_pool();
    if (!pool.unit) start(unit);
}

uint64_t eq_ime_worker_cores(const eq_ime_unit *unit, const char **obstacle) {
    uint64_t cores = 0;
    lock_started_pool(unit);
    for (int i = 0; i < pool.count; i++) cores |= (uint64_t)1 << pool.workers[i].cpu;
    *obstacle = cores ? NULL : pool.obstacle;
    unlock_pool();
    return cores;
}

void eq_ime_run_workers(const eq_ime_unit *unit, int threads, eq_ime_work *work, void *context) {
    lock_started_pool(unit);
    const int count = threads < pool.count ? threads : pool.count;
    pool.work = work;
    pool.context = context;
    atomic_store(&pool.busy, count);
    for (int i = 0; i < count; i++) sem_post(&pool.workers[i].go);
    if (count) wait_for(&pool.done);
    unlock_pool();
}
