// QuRT's threads, mutexes and barriers, on QEMU's.
#include "simulator.h"

enum { MOST_THREADS = 16, HVX_UNITS = 4, FAILED = 1 };

static struct thread {
    int taken, running, status;
    void (*body)(void *);
    void *argument;
    struct dma_engine dma;
    uint64_t crash_stack[2048];
} threads[MOST_THREADS];

struct thread_attributes {
    char name_and_priority[24];
    uint32_t stack_size;
    char *stack;
};

int start_thread(void *stack_top, void (*body)(struct thread *), struct thread *thread);
_Noreturn void end_thread(int *running);

static struct thread *self(void) {
    struct thread *thread;
    __asm__("%0 = ugp" : "=r"(thread));
    return thread;
}

static void become(struct thread *thread) {
    __asm__ volatile("ugp = %0" : : "r"(thread) : "memory");
    catch_crashes(thread->crash_stack, sizeof thread->crash_stack);
}

void become_first_thread(void) {
    threads[0].taken = true;
    become(&threads[0]);
}

struct dma_engine *own_dma_engine(void) {
    return &self()->dma;
}

static _Noreturn void qurt_thread_exit(int status) {
    require_idle_dma("a thread ended");
    count(PACKETS, take_packet_count());
    self()->status = status;
    end_thread(&self()->running);
}

static void run(struct thread *thread) {
    take_packet_count();
    become(thread);
    thread->body(thread->argument);
    qurt_thread_exit(0);
}

static int qurt_thread_create(uint32_t *id, const struct thread_attributes *attributes,
                              void (*body)(void *), void *argument) {
    if (!attributes->stack || !attributes->stack_size) return FAILED;
    for (struct thread *thread = threads; thread < threads + MOST_THREADS; thread++) {
        if (!__sync_bool_compare_and_swap(&thread->taken, false, true)) continue;
        thread->running = true;
        thread->body = body;
        thread->argument = argument;
        *id = thread - threads + 1;
        uintptr_t top = (uintptr_t)(attributes->stack + attributes->stack_size) & ~7u;
        if (start_thread((void *)top, run, thread) < 0) fault("QEMU cannot start a thread");
        return 0;
    }
    return FAILED;
}

static int qurt_thread_join(uint32_t id, int *status) {
    if (id < 2 || id > MOST_THREADS || !threads[id - 1].taken) return FAILED;
    struct thread *thread = &threads[id - 1];
    wait_while(&thread->running, true);
    if (status) *status = thread->status;
    thread->taken = false;
    return 0;
}

static uint32_t qurt_thread_get_id(void) {
    return self() - threads + 1;
}

static void qurt_mutex_init(int *mutex) {
    *mutex = 0;
}

struct barrier {
    int parties, arrived, round;
};

static int qurt_barrier_init(struct barrier *barrier, int parties) {
    *barrier = (struct barrier){parties, 0, 0};
    return 0;
}

static int qurt_barrier_wait(struct barrier *barrier) {
    // A worker may outlive the RPC, so its packets are counted when it meets the others.
    count(PACKETS, take_packet_count());
    int round = __atomic_load_n(&barrier->round, __ATOMIC_ACQUIRE);
    if (__sync_add_and_fetch(&barrier->arrived, 1) < barrier->parties) {
        wait_while(&barrier->round, round);
        return 0;
    }
    barrier->arrived = 0;
    __sync_add_and_fetch(&barrier->round, 1);
    wake_all(&barrier->round);
    return 1;
}

static int qurt_hvx_get_units(void) {
    return HVX_UNITS << 8;
}

static int qurt_hvx_lock(int mode) {
    return mode == 1 ? 0 : FAILED;
}

static int succeed(void) {
    return 0;
}

const struct service thread_services[] = {
    SERVICE(qurt_thread_create),
    SERVICE(qurt_thread_join),
    SERVICE(qurt_thread_exit),
    SERVICE(qurt_thread_get_id),
    SERVICE(qurt_mutex_init),
    {"qurt_mutex_lock", lock, 0},
    {"qurt_mutex_unlock", unlock, 0},
    {"qurt_mutex_destroy", succeed, 0},
    SERVICE(qurt_barrier_init),
    SERVICE(qurt_barrier_wait),
    {"qurt_barrier_destroy", succeed, 0},
    SERVICE(qurt_hvx_get_units),
    SERVICE(qurt_hvx_lock),
    {"qurt_hvx_unlock", succeed, 0},
    {"HAP_power_set", succeed, 0},
    {0},
};
