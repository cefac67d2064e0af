/* A libcdsprpc.so that holds the DSP's own code, compiled for this machine. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "hexagon/dsp/services.h"
#include "hexagon/protocol.h"

int edgequant_skel_handle_invoke(uint64_t handle, uint32_t scalars, eq_rpc_argument *arguments);

enum { PAGE = 4096, MOST_BUFFERS = 1024, BAD_PARAMETER = 14 };

static struct {
    void *memory;
    size_t size;
    bool mapped;
} buffers[MOST_BUFFERS];
static pthread_t threads[EQ_MOST_WORKERS];
static uint8_t *vtcm;
static size_t vtcm_size;

static size_t whole_pages(size_t size) {
    return eq_ceil_div(size, PAGE) * PAGE;
}

/* It ends at a page that cannot be touched, and starts as NaN. */
static void *guarded(size_t size) {
    uint8_t *start =
        mmap(0, whole_pages(size) + PAGE, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    mprotect(start, whole_pages(size), PROT_READ | PROT_WRITE);
    return memset(start + whole_pages(size) - size, 0xFF, size);
}

static void release(uint8_t *memory, size_t size) {
    munmap(memory + size - whole_pages(size), whole_pages(size) + PAGE);
}

/* clang-format off */
int remote_session_control() { return 0; }
int qurt_hvx_lock(int mode) { return mode != 1; }
int qurt_hvx_unlock(void) { return 0; }
int qurt_hvx_get_units(void) { return EQ_MOST_WORKERS << 8; }
int qurt_barrier_init(eq_opaque *b, unsigned n) { return pthread_barrier_init((void *)b, NULL, n); }
int qurt_barrier_wait(eq_opaque *b) { return pthread_barrier_wait((void *)b); }
int qurt_barrier_destroy(eq_opaque *b) { return pthread_barrier_destroy((void *)b); }
void qurt_mutex_init(eq_opaque *m) { pthread_mutex_init((void *)m, NULL); }
void qurt_mutex_lock(eq_opaque *m) { pthread_mutex_lock((void *)m); }
void qurt_mutex_unlock(eq_opaque *m) { pthread_mutex_unlock((void *)m); }
void qurt_mutex_destroy(eq_opaque *m) { pthread_mutex_destroy((void *)m); }
void qurt_thread_exit(int status) { pthread_exit((void *)(intptr_t)status); }
int qurt_thread_join(uint32_t id, int *status) { return *status = pthread_join(threads[id], NULL); }
int HAP_mmap_put(int fd) { return !buffers[fd].mapped; }
int fastrpc_mmap(int domain, int fd) { return buffers[fd].mapped = true, domain != 3; }
int fastrpc_munmap(int domain, int fd) { return buffers[fd].mapped = false, domain != 3; }
int compute_resource_attr_init(eq_opaque *wish) { return !wish; }
void *compute_resource_attr_get_vtcm_ptr(eq_opaque *wish) { return wish ? vtcm : NULL; }
int compute_resource_release(uint32_t owner) { return release(vtcm, vtcm_size), !owner; }
/* clang-format on */

int qurt_thread_create(uint32_t *id, eq_thread_attributes *attributes, void (*run)(void *),
                       void *argument) {
    static uint32_t count;
    (void)attributes;
    return pthread_create(&threads[*id = count++], NULL, (void *)run, argument);
}

static uint32_t vtcm_limit(void) {
    return getenv("VTCM_KIB") ? (uint32_t)atoi(getenv("VTCM_KIB")) << 10 : 8 << 20;
}

int compute_resource_attr_set_vtcm_param(eq_opaque *wish, uint32_t size, uint8_t whole) {
    vtcm_size = size;
    return !wish || !whole;
}

uint32_t compute_resource_acquire(eq_opaque *wish, uint32_t microseconds) {
    (void)wish, (void)microseconds;
    if (vtcm_size > vtcm_limit()) abort();
    vtcm = guarded(vtcm_size);
    return 1;
}

int HAP_mmap_get(int fd, void **address, uint64_t *physical) {
    *address = buffers[fd].memory;
    *physical = 0;
    return buffers[fd].mapped ? 0 : BAD_PARAMETER;
}

int remote_handle_control(uint32_t request, uint32_t *query) {
    enum { ARCHITECTURE = 6 };
    query[2] = query[1] == ARCHITECTURE ? 0x79 : vtcm_limit();
    return request != 2;
}

int remote_handle64_open(const char *uri, uint64_t *handle) {
    eq_rpc_argument arguments[3] = {{0}, {(void *)uri, strlen(uri) + 1}};
    *handle = 1;
    return edgequant_skel_handle_invoke(0, 0x00020001, arguments);
}

/* With CRASH_AFTER, that many calls succeed. */
int remote_handle64_invoke(uint64_t handle, uint32_t scalars, eq_rpc_argument *arguments) {
    static int calls;
    if (getenv("CRASH_AFTER") && calls++ >= atoi(getenv("CRASH_AFTER"))) return BAD_PARAMETER;
    return edgequant_skel_handle_invoke(handle, scalars, arguments);
}

int rpcmem_to_fd(void *memory) {
    int fd = 0;
    while (buffers[fd].memory != memory) fd++;
    return fd;
}

/* Like an old phone, it has no rpcmem_alloc2. */
void *rpcmem_alloc(int heap, uint32_t flags, int size) {
    const int fd = rpcmem_to_fd(NULL);
    (void)heap, (void)flags;
    buffers[fd].size = (size_t)size;
    return buffers[fd].memory = guarded((size_t)size);
}

void rpcmem_free(void *memory) {
    const int fd = rpcmem_to_fd(memory);
    if (buffers[fd].mapped) abort();
    release(memory, buffers[fd].size);
    buffers[fd].memory = NULL;
}
