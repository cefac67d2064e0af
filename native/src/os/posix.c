/* What Linux and Apple's systems have in common. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "os/os.h"

static eq_os_pool pool;

void eq_os_use_pool(eq_os_pool given) {
    pool = given;
}

void *eq_os_allocate(size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    void *memory;
    if (pool.allocate && (memory = pool.allocate(size))) return memory;
    if (posix_memalign(&memory, size >= HUGE_PAGE ? HUGE_PAGE : EQ_CACHE_LINE, size ? size : 1))
        return NULL;
#ifdef MADV_HUGEPAGE
    /* Only whole huge pages, so that none is half empty. It is a hint, and may be refused. */
    if (size >= HUGE_PAGE) madvise(memory, size - size % HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return memory;
}

void eq_os_free(void *memory) {
    if (pool.free && pool.free(memory)) return;
    free(memory);
}

typedef struct {
    void (*run)(void *);
    void *argument;
} thread_start;

static void *enter_thread(void *pointer) {
    const thread_start start = *(thread_start *)pointer;
    free(pointer);
    start.run(start.argument);
    return NULL;
}

/* Workers outlive dlclose, so their code must too. On Linux a linker flag sees to that. */
static void stay_loaded(void) {
#ifdef __APPLE__
    Dl_info self;
    if (dladdr((void *)enter_thread, &self))
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

bool eq_os_start_thread(void (*run)(void *), void *argument) {
    stay_loaded();
    thread_start *start = malloc(sizeof *start);
    pthread_t thread;
    if (!start) return false;
    *start = (thread_start){run, argument};
    if (pthread_create(&thread, NULL, enter_thread, start)) {
        free(start);
        return false;
    }
    pthread_detach(thread);
    return true;
}

void eq_os_yield(void) {
    sched_yield();
}

bool eq_os_after_fork(void (*reset)(void)) {
    return pthread_atfork(NULL, NULL, reset) == 0;
}

struct eq_os_event {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool signalled;
};

eq_os_event *eq_os_event_create(void) {
    eq_os_event *event = malloc(sizeof *event);
    if (event) *event = (eq_os_event){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
    return event;
}

void eq_os_event_signal(eq_os_event *event) {
    pthread_mutex_lock(&event->lock);
    event->signalled = true;
    pthread_mutex_unlock(&event->lock);
    pthread_cond_signal(&event->changed);
}

void eq_os_event_wait(eq_os_event *event) {
    pthread_mutex_lock(&event->lock);
    while (!event->signalled) pthread_cond_wait(&event->changed, &event->lock);
    event->signalled = false;
    pthread_mutex_unlock(&event->lock);
}

uint64_t eq_os_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

const char *eq_os_getenv(const char *name) {
    return getenv(name);
}

void eq_os_write(eq_os_stream stream, const char *text) {
    for (ssize_t written; *text; text += written)
        if ((written = write((int)stream, text, strlen(text))) <= 0) return;
}

void eq_os_format(char *text, size_t size, const char *format, va_list values) {
    vsnprintf(text, size, format, values);
}
