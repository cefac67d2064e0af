// The simulated DSP: a Hexagon program for QEMU that loads a library, gives it a phone's
// services, and stands in for the instructions that QEMU lacks.
#pragma once
#include "../protocol.h"
#include "system.h"

extern struct settings settings;

// report.c

enum counter {
    RPCS,
    PACKETS,
    MAPPINGS,
    EVICTIONS,
    FAULTS,
    DMA_TRANSFERS,
    DMA_BYTES,
    DMA_BYTES_IN,
    DMA_BYTES_OUT,
    HIGHEST_ADDRESS,
};
void open_counters(void);
void count(enum counter counter, uint64_t more);
void count_highest(enum counter counter, uint64_t value);

void note(const char *pattern, ...);
_Noreturn void fault(const char *pattern, ...);
void catch_crashes(void *stack, size_t size);

// memory.c

void reserve_address_space(void);
int register_buffer(int fd, uint64_t size, int flags);
int unregister_buffer(int fd);
int forget_buffer(int fd);

struct span {
    enum { OWN_MEMORY, VTCM, WINDOW, EXTENDED, NOWHERE } kind;
    int file;        // of an extended span,
    uint64_t offset; // and its place in that file
};
struct span locate(uint64_t address, uint64_t size);
// Why an address is out of reach, in words that follow it.
const char *explain_address(uint64_t address);

// dma.c

struct dma_engine {
    uint32_t *head; // the oldest descriptor that is not done
};
void require_idle_dma(const char *when);

// threads.c

void become_first_thread(void);
struct dma_engine *own_dma_engine(void);
uint32_t take_packet_count(void); // the thread's packets since it last asked

// Instructions that C stands in for: floats.c and dma.c model them, patcher.c plants them.

typedef union {
    uint32_t words[64];
    uint16_t halves[128];
} vector_pair;

// A scalar register is the first word of its operand.
struct operands {
    vector_pair u, v, d;
};

struct model {
    const char *syntax; // as the compiler's headers write it
    void (*run)(struct operands *);
    unsigned oldest_arch;
};
extern const struct model float_models[], dma_models[];

enum { MOST_STUB_BYTES = 128 };
size_t count_sites(const uint32_t *code, size_t words);
uint32_t *patch(uint32_t *code, size_t words, uint32_t *stubs);

// loader.c

void *load_entry(const char *path, const char *entry);
// Such as "scale+0x1c in libscale.so", in a buffer that the next call reuses.
const char *describe_code(uintptr_t address);

// What a library can import.

struct service {
    const char *name;
    void *function;
    unsigned oldest_arch;
};
#define SERVICE(function) {#function, function, 0}
extern const struct service memory_services[], extended_services[], thread_services[];
