/* Every call to the operating system. Outside this folder and riscv/spacemit, the library uses libc
 * only for <string.h> and <math.h>. */
#ifndef EQ_OS_H
#define EQ_OS_H

#include <stdarg.h>

#include "core/base.h"

/* Uninitialised memory on a cache line, or NULL. Large blocks ask for huge pages. */
void *eq_os_allocate(size_t size);
void eq_os_free(void *memory);

/* Memory that eq_os_allocate tries before malloc. */
typedef struct {
    void *(*allocate)(size_t size); /* NULL leaves the block to malloc */
    bool (*free)(void *memory);     /* false for memory from elsewhere */
} eq_os_pool;
/* For a constructor to call, before any allocation. Not on Windows. */
void eq_os_use_pool(eq_os_pool pool);

/* Starts a thread that never ends. */
bool eq_os_start_thread(void (*run)(void *), void *argument);
void eq_os_yield(void);
/* Has `reset` called in the child of every later fork. */
bool eq_os_after_fork(void (*reset)(void));

/* Wakes one waiter. A signal sent while nobody waits is kept for the next wait. */
typedef struct eq_os_event eq_os_event;
eq_os_event *eq_os_event_create(void);
void eq_os_event_signal(eq_os_event *event);
void eq_os_event_wait(eq_os_event *event);

/* The CPUs that this process may use: 1 or more. */
int eq_os_cpu_count(void);
/* The eq_cpu_feature bits that only the kernel can tell: those of Arm and RISC-V. */
unsigned eq_os_cpu_features(void);

uint64_t eq_os_nanoseconds(void);
const char *eq_os_getenv(const char *name);

typedef enum { EQ_STDOUT = 1, EQ_STDERR = 2 } eq_os_stream;
void eq_os_write(eq_os_stream stream, const char *text);
/* vsnprintf. */
void eq_os_format(char *text, size_t size, const char *format, va_list values);

#endif
