#define _GNU_SOURCE
#include "hexagon/host/fastrpc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

enum { COMPUTE_DSP = 3, SYSTEM_HEAP = 25, CACHED = 1, UNSIGNED_PROCESS = 2, QUERY = 2 };
enum { VTCM_PAGE_SIZE = 4, ARCHITECTURE = 6, LONGEST_PATH = 4096 };

eq_device eq_dsp;
static uint64_t handle;
static struct {
    int (*remote_session_control)(uint32_t request, void *data, uint32_t size);
    int (*remote_handle_control)(uint32_t request, void *data, uint32_t size);
    int (*remote_handle64_open)(const char *uri, uint64_t *handle);
    int (*remote_handle64_invoke)(uint64_t handle, uint32_t scalars, eq_rpc_argument *);
    void *(*rpcmem_alloc)(int heap, uint32_t flags, int size);
    void *(*rpcmem_alloc2)(int heap, uint32_t flags, size_t size);
    int (*rpcmem_to_fd)(void *memory);
    void (*rpcmem_free)(void *memory);
    int (*fastrpc_mmap)(int domain, int fd, void *memory, int offset, size_t size, int flag);
    int (*fastrpc_munmap)(int domain, int fd, void *memory, size_t size);
} rpc;

static eq_status load(eq_error *error) {
    void *library = dlopen("libcdsprpc.so", RTLD_NOW | RTLD_LOCAL);
    if (!library) return eq_fail(error, EQ_ERROR_PATH, "libcdsprpc.so cannot be loaded");
#define FIND(name) (rpc.name = (__typeof__(rpc.name))dlsym(library, #name))
#define REQUIRE(name)                                                                              \
    if (!FIND(name)) return eq_fail(error, EQ_ERROR_PATH, "libcdsprpc.so has no %s", #name)
    REQUIRE(remote_session_control);
    REQUIRE(remote_handle_control);
    REQUIRE(remote_handle64_open);
    REQUIRE(remote_handle64_invoke);
    REQUIRE(rpcmem_alloc);
    REQUIRE(rpcmem_to_fd);
    REQUIRE(rpcmem_free);
    REQUIRE(fastrpc_mmap);
    REQUIRE(fastrpc_munmap);
    eq_dsp.largest_allocation = FIND(rpcmem_alloc2) ? UINT32_MAX : INT_MAX;
    return EQ_OK;
}

static uint32_t query(uint32_t attribute) {
    uint32_t words[] = {COMPUTE_DSP, attribute, 0};
    return rpc.remote_handle_control(QUERY, words, sizeof words) ? 0 : words[2];
}

/* The DSP's libraries lie beside this one. The first variable hides the second if it is set. */
static void add_own_folder_to_search_path(void) {
    const char *name = getenv("DSP_LIBRARY_PATH") ? "DSP_LIBRARY_PATH" : "ADSP_LIBRARY_PATH";
    const char *others = getenv(name);
    char file[LONGEST_PATH], value[2 * LONGEST_PATH];
    Dl_info self;
    if (!dladdr(&eq_dsp, &self) || !realpath(self.dli_fname, file)) return;
    *strrchr(file, '/') = '\0';
    const int length = snprintf(value, sizeof value, others ? "%s;%s" : "%s", file, others);
    if (length < (int)sizeof value) setenv(name, value, 1);
}

/* The newest one that the DSP can run. */
static unsigned library_for(unsigned arch) {
    return arch >= 81 ? 81 : arch >= 79 ? 79 : arch >= 75 ? 75 : arch >= 73 ? 73 : 0;
}

eq_status eq_rpc_open(eq_error *error) {
    add_own_folder_to_search_path();
    EQ_TRY(load(error));
    const uint32_t digits = query(ARCHITECTURE);
    eq_dsp.arch = (digits >> 4 & 15) * 10 + (digits & 15);
    eq_dsp.vtcm = query(VTCM_PAGE_SIZE);
    if (!eq_dsp.arch || !eq_dsp.vtcm)
        return eq_fail(error, EQ_ERROR_PATH, "libcdsprpc.so reports no compute DSP with VTCM");
    if (!(eq_dsp.library_arch = library_for(eq_dsp.arch)))
        return eq_fail(error, EQ_ERROR_PATH, "v%u is older than v73", eq_dsp.arch);

    int32_t wish[] = {COMPUTE_DSP, true};
    int code = rpc.remote_session_control(UNSIGNED_PROCESS, wish, sizeof wish);
    if (code) return eq_fail(error, EQ_ERROR_PATH, "unsigned code is refused (0x%x)", code);
    char file[40], uri[128];
    snprintf(file, sizeof file, "libedgequant_v%u_skel.so", eq_dsp.library_arch);
    snprintf(uri, sizeof uri, "file:///%s?edgequant_skel_handle_invoke&_modver=1.0&_dom=cdsp",
             file);
    if ((code = rpc.remote_handle64_open(uri, &handle)))
        return eq_fail(error, EQ_ERROR_PATH, "the DSP cannot load %s (0x%x)", file, code);

    uint32_t protocol = EQ_PROTOCOL;
    eq_reply reply;
    if (!eq_rpc_call(EQ_METHOD_HELLO, (eq_rpc_argument){&protocol, sizeof protocol},
                     (eq_rpc_argument){0}, &reply))
        return eq_fail(error, EQ_ERROR_PATH, "%s is of another version, or gets no VTCM", file);
    eq_dsp.workers = reply.workers;
    eq_dsp.mapper = (eq_mapper)reply.mapper;
    return EQ_OK;
}

bool eq_rpc_call(eq_method method, eq_rpc_argument first, eq_rpc_argument second, eq_reply *reply) {
    enum { TWO_IN_ONE_OUT = 2 << 16 | 1 << 8 };
    eq_rpc_argument arguments[] = {first, second, {reply, sizeof *reply}};
    if (!eq_dsp.lost)
        eq_dsp.lost = rpc.remote_handle64_invoke(handle, method << 24 | TWO_IN_ONE_OUT, arguments);
    return !eq_dsp.lost;
}

void *eq_rpc_allocate(size_t size, int32_t *fd) {
    if (eq_dsp.lost || size > eq_dsp.largest_allocation) return NULL;
    void *memory = rpc.rpcmem_alloc2 ? rpc.rpcmem_alloc2(SYSTEM_HEAP, CACHED, size)
                                     : rpc.rpcmem_alloc(SYSTEM_HEAP, CACHED, (int)size);
    if (memory) *fd = rpc.rpcmem_to_fd(memory);
    return memory;
}

void eq_rpc_free(void *memory) {
    if (!eq_dsp.lost) rpc.rpcmem_free(memory);
}

bool eq_rpc_map(void *memory, const eq_remote_buffer *buffer, eq_map_flag flag) {
    return !eq_dsp.lost &&
           !rpc.fastrpc_mmap(COMPUTE_DSP, buffer->fd, memory, 0, buffer->size, flag);
}

void eq_rpc_unmap(void *memory, const eq_remote_buffer *buffer) {
    if (!eq_dsp.lost) rpc.fastrpc_munmap(COMPUTE_DSP, buffer->fd, memory, buffer->size);
}

void eq_flush(const void *memory, size_t size) {
#ifdef __aarch64__
    const uintptr_t start = (uintptr_t)memory;
    for (uintptr_t at = start - start % EQ_CACHE_LINE; at < start + size; at += EQ_CACHE_LINE)
        __asm__ volatile("dc civac, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb sy" : : : "memory");
#else
    (void)memory, (void)size;
#endif
}
