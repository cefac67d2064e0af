#define _GNU_SOURCE
#include "riscv/spacemit/memory.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/os.h"

enum { SMALLEST = 64 << 10, GRAIN = 4 << 10, HUGE_PAGE = 2 << 20, CHUNK = 64 << 20 };
enum { GIGABYTE = 1 << 30 };

/* The vendor's driver for 1 GiB pages. */
#define DEVICE "/dev/hugetlb_1g"
typedef struct {
    uint64_t size, dma_address, flags, reserved;
} region;
#define RESERVE _IOWR('M', 0, region)
#define RELEASE _IO('M', 1)

/* Records lie outside the chunks, because a forked child shares the device's pages. */
typedef struct block {
    struct block *next; /* in the order of their addresses */
    size_t start, end;
} block;

typedef struct chunk {
    struct chunk *next;
    eq_pool_backend backend;
    uint8_t *memory;
    size_t size, used;
    block *blocks;
    int device;
    bool is_parents;
} chunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static chunk *chunks;

static size_t round_up(size_t size, size_t multiple) {
    return eq_ceil_div(size, multiple) * multiple;
}

static void *map_huge_pages(size_t size) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    uint8_t *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    const size_t skipped = -(uintptr_t)mapped % HUGE_PAGE;
    if (skipped) munmap(mapped, skipped);
    munmap(mapped + skipped + size, HUGE_PAGE - skipped);
    madvise(mapped + skipped, size, MADV_HUGEPAGE); /* a hint, which may be refused */
    return mapped + skipped;
}

static void *map_device(chunk *c) {
    region wanted = {.size = c->size, .flags = 1};
    if ((c->device = open(DEVICE, O_RDWR | O_CLOEXEC)) < 0) return NULL;
    if (ioctl(c->device, RESERVE, &wanted) >= 0) {
        void *mapped = mmap(NULL, c->size, PROT_READ | PROT_WRITE, MAP_SHARED, c->device, 0);
        if (mapped != MAP_FAILED) return mapped;
        ioctl(c->device, RELEASE);
    }
    close(c->device);
    return NULL;
}

static chunk *add_chunk(eq_pool_backend backend, size_t size) {
    chunk *c = calloc(1, sizeof *c);
    if (!c) return NULL;
    c->backend = backend;
    c->size = round_up(size, backend == EQ_POOL_HPAGE1GB ? GIGABYTE : CHUNK);
    c->memory = backend == EQ_POOL_POSIX   ? aligned_alloc(GRAIN, c->size)
                : backend == EQ_POOL_HPAGE ? map_huge_pages(c->size)
                                           : map_device(c);
    if (!c->memory) {
        free(c);
        return backend == EQ_POOL_HPAGE1GB ? add_chunk(EQ_POOL_HPAGE, size) : NULL;
    }
    c->next = chunks;
    return chunks = c;
}

static void drop_chunk(chunk *c) {
    if (c->backend == EQ_POOL_POSIX)
        free(c->memory);
    else
        munmap(c->memory, c->size);
    if (c->backend == EQ_POOL_HPAGE1GB) {
        if (!c->is_parents) ioctl(c->device, RELEASE);
        close(c->device);
    }
    free(c);
}

/* Takes the first gap that is wide enough. */
static void *cut(chunk *c, size_t size) {
    if (!c || c->is_parents || c->size - c->used < size) return NULL;
    size_t start = 0;
    block **link = &c->blocks;
    for (; *link && (*link)->start - start < size; link = &(*link)->next) start = (*link)->end;
    block *b = c->size - start < size ? NULL : malloc(sizeof *b);
    if (!b) return NULL;
    *b = (block){*link, start, start + size};
    *link = b;
    c->used += size;
    return c->memory + start;
}

static void hold(void) {
    pthread_mutex_lock(&lock);
}

static void release(void) {
    pthread_mutex_unlock(&lock);
}

static void leave_shared_chunks_to_parent(void) {
    for (chunk *c = chunks; c; c = c->next) c->is_parents = c->backend == EQ_POOL_HPAGE1GB;
    release();
}

static void watch_forks(void) {
    pthread_atfork(hold, release, leave_shared_chunks_to_parent);
}

static bool is_on(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return eq_spacemit_board()->backend != EQ_POOL_NONE && !pthread_once(&once, watch_forks);
}

static void *pool_allocate(size_t size) {
    if (size < SMALLEST || size > SIZE_MAX / 2 || !is_on()) return NULL;
    size = round_up(size, GRAIN);
    void *memory = NULL;
    hold();
    for (chunk *c = chunks; c && !memory; c = c->next) memory = cut(c, size);
    if (!memory) memory = cut(add_chunk(eq_spacemit_board()->backend, size), size);
    release();
    return memory;
}

/* One empty chunk of the least size is kept, or each matmul's scratch might map a new one. */
static bool is_worth_keeping(const chunk *empty) {
    for (const chunk *c = chunks; c; c = c->next)
        if (c != empty && !c->used && !c->is_parents) return false;
    return !empty->is_parents &&
           empty->size == (empty->backend == EQ_POOL_HPAGE1GB ? GIGABYTE : CHUNK);
}

static bool pool_free(void *memory) {
    if ((uintptr_t)memory % GRAIN || !is_on()) return false;
    hold();
    chunk **link = &chunks;
    while (*link && (uintptr_t)memory - (uintptr_t)(*link)->memory >= (*link)->size)
        link = &(*link)->next;
    chunk *c = *link;
    const bool is_ours = c;
    if (c) {
        block **at = &c->blocks;
        while (c->memory + (*at)->start != memory) at = &(*at)->next;
        block *b = *at;
        *at = b->next;
        c->used -= b->end - b->start;
        free(b);
        if (!c->used && !is_worth_keeping(c)) {
            *link = c->next;
            drop_chunk(c);
        }
    }
    release();
    return is_ours;
}

eq_pool_backend eq_pool_backend_in_use(void) {
    const eq_pool_backend wanted = eq_spacemit_board()->backend;
    if (wanted != EQ_POOL_HPAGE1GB) return wanted;
    const int device = open(DEVICE, O_RDWR | O_CLOEXEC);
    if (device < 0) return EQ_POOL_HPAGE;
    close(device);
    return wanted;
}

__attribute__((constructor)) static void install_pool(void) {
    eq_os_use_pool((eq_os_pool){pool_allocate, pool_free});
}
