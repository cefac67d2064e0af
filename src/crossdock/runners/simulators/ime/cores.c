// Which of the board's cores each thread may run on. The host's own affinity is left alone.
#include "simulator.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct Thread {
    struct Thread *next;
    pthread_t handle;
    long id;
    _Atomic uint64_t cores;
    void *(*start)(void *);
    void *argument;
} Thread;

static const uint64_t all_cores = (1ull << CORES) - 1;
static uint64_t cpuset;
// Until start_cores, the first thread is on the matrix cores, for the self-check.
static Thread first = {.cores = MATRIX_CORES}, *threads = &first;
static _Thread_local __attribute__((tls_model("initial-exec"))) Thread *this_thread;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t at_thread_exit;

static Thread *self(void) {
    return this_thread ? this_thread : &first;
}

uint64_t cores_of_this_thread(void) {
    return self()->cores;
}

static void hold(void) {
    pthread_mutex_lock(&lock);
}

static void release(void) {
    pthread_mutex_unlock(&lock);
}

static void enter(Thread *thread) {
    this_thread = thread;
    thread->handle = pthread_self();
    thread->id = LIBC(syscall)(SYS_gettid);
}

static void leave(void *thread) {
    hold();
    Thread **link = &threads;
    while (*link && *link != thread) link = &(*link)->next;
    if (*link) *link = (*link)->next;
    release();
    this_thread = NULL;
    free(thread);
}

static void be_the_only_thread(void) {
    threads = self();
    threads->next = NULL;
    enter(threads);
    release();
}

void start_cores(const char *mask) {
    cpuset = mask ? strtoull(mask, NULL, 16) & all_cores : all_cores;
    first.cores = cpuset & ~SET_ASIDE_CORES ? cpuset & ~SET_ASIDE_CORES : cpuset;
    enter(&first);
    pthread_key_create(&at_thread_exit, leave);
    pthread_atfork(hold, release, be_the_only_thread);
}

// These two need the lock.
static Thread *with_id(long id) {
    Thread *thread = id ? threads : self();
    while (id && thread && thread->id != id) thread = thread->next;
    return thread;
}

static Thread *with_handle(pthread_t handle) {
    Thread *thread = threads;
    while (thread && !pthread_equal(thread->handle, handle)) thread = thread->next;
    return thread;
}

static int set_cores(Thread *thread, size_t size, const cpu_set_t *set) {
    if (!thread) return ESRCH;
    uint64_t cores = 0;
    memcpy(&cores, set, size < sizeof cores ? size : sizeof cores);
    cores &= cpuset;
    // The K3's kernel keeps a thread among cores of one VLEN.
    uint64_t own_class = thread->cores & SET_ASIDE_CORES ? SET_ASIDE_CORES : ~SET_ASIDE_CORES;
    if (!cores || cores & ~own_class) return EINVAL;
    thread->cores = cores;
    return 0;
}

static int get_cores(Thread *thread, size_t size, cpu_set_t *set) {
    if (!thread) return ESRCH;
    const uint64_t cores = thread->cores;
    if (size < sizeof cores) return EINVAL;
    memcpy(memset(set, 0, size), &cores, sizeof cores);
    return 0;
}

static int move(Thread *thread) {
    if (!thread) return ESRCH;
    if (!(cpuset & SET_ASIDE_CORES)) return EINVAL;
    if (thread == self() && !(thread->cores & SET_ASIDE_CORES) && has_vector_state())
        count(LATE_MOVES, 1);
    thread->cores = cpuset & SET_ASIDE_CORES;
    return 0;
}

#define LOCKED(call)                                                                               \
    ({                                                                                             \
        hold();                                                                                    \
        int outcome = call;                                                                        \
        release();                                                                                 \
        outcome;                                                                                   \
    })

static int through_errno(int error) {
    if (error) errno = error;
    return error ? -1 : 0;
}

int move_to_set_aside_cores(long id) {
    return LOCKED(move(with_id(id)));
}

REPLACES_LIBC int sched_setaffinity(pid_t id, size_t size, const cpu_set_t *set) {
    return through_errno(LOCKED(set_cores(with_id(id), size, set)));
}

REPLACES_LIBC int sched_getaffinity(pid_t id, size_t size, cpu_set_t *set) {
    return through_errno(LOCKED(get_cores(with_id(id), size, set)));
}

REPLACES_LIBC int pthread_setaffinity_np(pthread_t handle, size_t size, const cpu_set_t *set) {
    return LOCKED(set_cores(with_handle(handle), size, set));
}

REPLACES_LIBC int pthread_getaffinity_np(pthread_t handle, size_t size, cpu_set_t *set) {
    return LOCKED(get_cores(with_handle(handle), size, set));
}

REPLACES_LIBC int sched_getcpu(void) {
    return __builtin_ctzll(cores_of_this_thread());
}

REPLACES_LIBC int getcpu(unsigned *cpu, unsigned *node) {
    if (cpu) *cpu = sched_getcpu();
    if (node) *node = 0;
    return 0;
}

REPLACES_LIBC long syscall(long number, ...) {
    long a[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_sched_setaffinity) return sched_setaffinity(a[0], a[1], (cpu_set_t *)a[2]);
    if (number == SYS_sched_getaffinity)
        return sched_getaffinity(a[0], a[1], (cpu_set_t *)a[2]) ? -1 : (long)sizeof cpuset;
    if (number == SYS_getcpu) return getcpu((unsigned *)a[0], (unsigned *)a[1]);
    return LIBC(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static void *begin(void *record) {
    Thread *thread = record;
    forget_vector_state();
    hold();
    enter(thread);
    release();
    pthread_setspecific(at_thread_exit, thread);
    return thread->start(thread->argument);
}

static int create(Thread *thread, pthread_t *handle, pthread_attr_t *attributes) {
    cpu_set_t set;
    bool has_cores = attributes && !pthread_attr_getaffinity_np(attributes, sizeof set, &set) &&
                     CPU_COUNT(&set) < CPU_SETSIZE;
    int error = has_cores ? set_cores(thread, sizeof set, &set) : 0;
    if (error) return error;
    // libc would hand the board's core numbers to the host.
    if (has_cores) pthread_attr_setaffinity_np(attributes, 0, &set);
    error = LIBC(pthread_create)(handle, attributes, begin, thread);
    if (has_cores) pthread_attr_setaffinity_np(attributes, sizeof set, &set);
    if (error) return error;
    thread->handle = *handle;
    thread->next = threads;
    threads = thread;
    return 0;
}

REPLACES_LIBC int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                                 void *(*start)(void *), void *argument) {
    Thread *thread = malloc(sizeof *thread);
    if (!thread) return EAGAIN;
    *thread = (Thread){.cores = cores_of_this_thread(), .start = start, .argument = argument};
    int error = LOCKED(create(thread, handle, (pthread_attr_t *)attributes));
    if (error) free(thread);
    return error;
}
