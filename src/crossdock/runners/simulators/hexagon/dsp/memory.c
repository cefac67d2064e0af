// The DSP's address space: VTCM, the 32-bit window, and extended addresses that only DMA reaches.
#include "simulator.h"

#define VTCM_GUARD 0x18000000u
#define VTCM_END 0x28000000u
#define WINDOW_START 0x30000000u
#define LARGEST_WINDOW (3200u << 20)
#define EXTENDED_UNIT (2ull << 20)
#define EXTENDED_START ((4ull << 30) + EXTENDED_UNIT)
#define EXTENDED_END (512ull << 30)

enum { MOST_MAPPINGS = 64, MOST_FDS = 4096 };
enum { PINNED = 2, DELAYED = 3, PINNED_EXTENDED = 17, DELAYED_EXTENDED = 18 };

// By the host's file descriptor.
static struct buffer {
    uint64_t size; // 0 unless the host has registered it
    int flags, users;
    bool dropped; // unmapped, and an eviction if it is still alive at the next mapping
} buffers[MOST_FDS];

static struct mapping {
    uint64_t address, size; // the size is 0 in a free slot
    int fd, file;
} mappings[MOST_MAPPINGS];

static struct {
    uint32_t size, owner, acquired;
} vtcm;
static int memory_lock;

static void release(int *unused) {
    (void)unused;
    unlock(&memory_lock);
}
#define HOLD_LOCK __attribute__((cleanup(release))) int held = (lock(&memory_lock), 0)
#define EACH_MAPPING(m) for (struct mapping *m = mappings; m < mappings + MOST_MAPPINGS; m++)

void reserve_address_space(void) {
    if (!settings.window) settings.window = settings.arch == 73 ? 3000u << 20 : LARGEST_WINDOW;
    if (!map_pages(VTCM_GUARD, WINDOW_START + LARGEST_WINDOW - VTCM_GUARD, NO_ACCESS, -1))
        fault("QEMU has no room for the DSP's 4 GiB of addresses; raise 'ulimit -v'");
}

static struct buffer *registered(int fd) {
    return fd >= 0 && fd < MOST_FDS && buffers[fd].size ? &buffers[fd] : NULL;
}

static struct mapping *mapping_of(int fd) {
    EACH_MAPPING(m) if (m->size && m->fd == fd) return m;
    return NULL;
}

static struct mapping *mapping_at(uint64_t address) {
    EACH_MAPPING(m) if (address - m->address < m->size) return m;
    return NULL;
}

// The lowest gap, so that a window can be too fragmented for a buffer that its total would hold.
static uint64_t find_room(uint64_t size, uint64_t start, uint64_t end) {
    for (bool moved = true; moved;) {
        moved = false;
        EACH_MAPPING(m) {
            if (m->size && m->address < start + size && start < m->address + m->size)
                start = m->address + m->size, moved = true;
        }
    }
    return start + size <= end ? start : 0;
}

static uint64_t map(int fd, uint64_t size, bool extended) {
    struct mapping *slot = NULL;
    EACH_MAPPING(m) if (!m->size) slot = m;
    if (!slot || !size || size > ROUND_UP(buffers[fd].size, 4096) || mapping_of(fd)) return 0;
    size = ROUND_UP(size, extended ? EXTENDED_UNIT : PAGE);
    uint64_t address = extended ? find_room(size, EXTENDED_START, EXTENDED_END)
                                : find_room(size, WINDOW_START, WINDOW_START + settings.window);
    if (!address) return 0;
    char path[48];
    format(path, sizeof path, "/proc/%u/fd/%u", settings.host_pid, fd);
    int file = open_file(path, OPEN_BOTH);
    if (file < 0 || !(extended || map_pages(address, size, READ | WRITE, file)))
        fault("cannot share the host's buffer %s", path);
    *slot = (struct mapping){address, size, fd, file};
    count(MAPPINGS, 1);
    for (struct buffer *buffer = buffers; buffer < buffers + MOST_FDS; buffer++) {
        if (buffer->dropped) count(EVICTIONS, 1);
        buffer->dropped = false;
    }
    return address;
}

static void unmap(struct mapping *mapping) {
    if (mapping->address < EXTENDED_START)
        map_pages(mapping->address, mapping->size, NO_ACCESS, -1);
    SYSTEM_CALL(SYS_CLOSE, mapping->file);
    if (mapping->fd >= 0) buffers[mapping->fd].dropped = true;
    mapping->size = 0;
}

int register_buffer(int fd, uint64_t size, int flags) {
    HOLD_LOCK;
    bool extended = flags == PINNED_EXTENDED || flags == DELAYED_EXTENDED;
    bool known = extended ? settings.extended_map && settings.arch >= 81
                          : flags == PINNED || flags == DELAYED;
    if (!known || registered(fd)) return BAD_PARAMETER;
    if (fd >= MOST_FDS) return NO_MEMORY;
    buffers[fd].size = size;
    buffers[fd].flags = flags;
    if (flags != PINNED || map(fd, size, false)) return 0;
    buffers[fd].size = 0;
    return NO_MEMORY;
}

int unregister_buffer(int fd) {
    HOLD_LOCK;
    if (!registered(fd) || buffers[fd].users) return BAD_PARAMETER;
    struct mapping *mapping = mapping_of(fd);
    if (mapping) unmap(mapping);
    buffers[fd].size = 0;
    return 0;
}

int forget_buffer(int fd) {
    HOLD_LOCK;
    // A mapping outlives its buffer, and goes on taking its slot and its room.
    struct mapping *mapping = mapping_of(fd);
    if (mapping) mapping->fd = -1;
    if (fd < MOST_FDS) buffers[fd] = (struct buffer){0};
    return 0;
}

struct span locate(uint64_t address, uint64_t size) {
    HOLD_LOCK;
    if (address + size <= VTCM_GUARD) return (struct span){.kind = OWN_MEMORY};
    if (address >= WINDOW_START + LARGEST_WINDOW && address + size <= 1ull << 32)
        return (struct span){.kind = OWN_MEMORY};
    if (address >= VTCM_END - vtcm.size && address + size <= VTCM_END)
        return (struct span){.kind = VTCM};
    struct mapping *m = mapping_at(address);
    if (!m || address + size > m->address + m->size) return (struct span){.kind = NOWHERE};
    return (struct span){address >> 32 ? EXTENDED : WINDOW, m->file, address - m->address};
}

const char *explain_address(uint64_t address) {
    if (vtcm.size && address >= VTCM_GUARD && address < WINDOW_START)
        return "which overruns the VTCM that was acquired";
    if (mapping_at(address)) return "which runs past the end of its mapping";
    for (uint64_t whole = address; whole < EXTENDED_END && !(address >> 32); whole += 1ull << 32)
        if (mapping_at(whole)) return "which is not mapped: an extended address cut to 32 bits?";
    return "which is not mapped, or not for that use";
}

static void *HAP_mmap2(void *hint, size_t size, int protection, int flags, int fd, long offset) {
    HOLD_LOCK;
    (void)hint, (void)protection, (void)flags;
    bool allowed = registered(fd) && buffers[fd].flags == DELAYED && !offset;
    uintptr_t address = allowed ? map(fd, size, false) : 0;
    return (void *)(address ? address : UINTPTR_MAX);
}

static void *HAP_mmap(void *hint, int size, int protection, int flags, int fd, long offset) {
    return HAP_mmap2(hint, size < 0 ? 0 : size, protection, flags, fd, offset);
}

static int unmap_address(uint64_t address) {
    HOLD_LOCK;
    struct mapping *m = mapping_at(address);
    if (!m || m->address != address || (m->fd >= 0 && buffers[m->fd].flags == PINNED))
        return BAD_PARAMETER;
    unmap(m);
    return 0;
}

static int HAP_munmap(void *address) {
    return unmap_address((uintptr_t)address);
}

static int HAP_mmap_get(int fd, void **address, uint64_t *physical) {
    HOLD_LOCK;
    struct mapping *mapping = registered(fd) ? mapping_of(fd) : NULL;
    if (!mapping || mapping->address >> 32) return BAD_PARAMETER;
    buffers[fd].users++;
    *address = (void *)(uintptr_t)mapping->address;
    if (physical) *physical = 0;
    return 0;
}

static int HAP_mmap_put(int fd) {
    HOLD_LOCK;
    if (!registered(fd) || !buffers[fd].users) return BAD_PARAMETER;
    buffers[fd].users--;
    return 0;
}

static uint64_t simulator_map_extended(int fd, uint64_t size) {
    HOLD_LOCK;
    return registered(fd) && buffers[fd].flags >= PINNED_EXTENDED ? map(fd, size, true) : 0;
}

struct resource_request {
    uint32_t size;
    void *address;
};

static int compute_resource_attr_init(struct resource_request *request) {
    *request = (struct resource_request){0};
    return 0;
}

static int compute_resource_attr_set_vtcm_param(struct resource_request *request, uint32_t size) {
    request->size = size;
    return 0;
}

// The block ends where its pages do, so that the first vector too many is caught.
static uint32_t compute_resource_acquire(struct resource_request *request) {
    HOLD_LOCK;
    if (vtcm.owner || !request->size || request->size > settings.vtcm) return 0;
    vtcm.size = ROUND_UP(request->size, 2048);
    size_t pages = ROUND_UP(vtcm.size, PAGE);
    uint64_t *words = map_pages(VTCM_END - pages, pages, READ | WRITE, -1);
    // NaN in every float format, where a phone has its last user's leavings.
    for (size_t i = 0; i < pages / sizeof *words; i++) words[i] = UINT64_MAX;
    request->address = (void *)(VTCM_END - vtcm.size);
    return vtcm.owner = ++vtcm.acquired;
}

static void *compute_resource_attr_get_vtcm_ptr(struct resource_request *request) {
    return request->address;
}

static int compute_resource_release(uint32_t owner) {
    HOLD_LOCK;
    if (!owner || owner != vtcm.owner) return BAD_PARAMETER;
    map_pages(VTCM_GUARD, VTCM_END - VTCM_GUARD, NO_ACCESS, -1);
    vtcm.size = vtcm.owner = 0;
    return 0;
}

const struct service memory_services[] = {
    SERVICE(HAP_mmap),
    SERVICE(HAP_munmap),
    {"HAP_mmap2", HAP_mmap2, 75},
    {"HAP_munmap2", HAP_munmap, 75},
    SERVICE(HAP_mmap_get),
    SERVICE(HAP_mmap_put),
    SERVICE(compute_resource_attr_init),
    SERVICE(compute_resource_attr_set_vtcm_param),
    SERVICE(compute_resource_acquire),
    SERVICE(compute_resource_attr_get_vtcm_ptr),
    SERVICE(compute_resource_release),
    SERVICE(malloc),
    SERVICE(calloc),
    SERVICE(free),
    {"__wrap_malloc", malloc, 0},
    {"__wrap_free", free, 0},
    SERVICE(memcpy),
    SERVICE(memmove),
    SERVICE(memset),
    SERVICE(memcmp),
    {0},
};

const struct service extended_services[] = {
    {"simulator_map_extended", simulator_map_extended, 81},
    {"simulator_unmap_extended", unmap_address, 81},
    {0},
};
