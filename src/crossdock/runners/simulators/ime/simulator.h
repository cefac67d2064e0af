// A SpacemiT board for a program under QEMU, which knows neither its matrix unit nor its cores.
// It is compiled without V, so the program's vector registers stay live inside it.
// The build defines CORES, and the masks MATRIX_CORES and SET_ASIDE_CORES.
#pragma once
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REPLACES_LIBC __attribute__((visibility("default")))
#define LIBC(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(&name) found;                                                            \
        if (!found) found = (__typeof__(&name))dlsym(RTLD_NEXT, #name);                            \
        found;                                                                                     \
    })
#define WITH_V(code) ".option push\n.option arch,+v\n" code "\n.option pop"

enum { LARGEST_VLENB = 128 };

typedef struct {
    unsigned long vlenb, vl, vtype;
    _Alignas(8) uint8_t registers[32 * LARGEST_VLENB];
} VectorState;

// matrix.c
bool is_matrix_word(uint32_t word);
// Gives why the word is illegal, or NULL once it has run.
const char *execute(uint32_t word, VectorState *state);

// trap.c
void on_illegal_instruction(int number, siginfo_t *info, void *context);
void forget_vector_state(void);
bool has_vector_state(void);

// signals.c
void take_illegal_instructions(void);
void pass_to_program(siginfo_t *info, void *context);

// cores.c
void start_cores(const char *cpuset);
uint64_t cores_of_this_thread(void);
int move_to_set_aside_cores(long thread_id); // 0 or an errno

// report.c
typedef enum { EXECUTED, UNPINNED, REJECTED, LATE_MOVES, TRAPS, COUNTERS } Counter;
void start_counting(const char *folder);
void count(Counter counter, uint64_t amount);
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// self_check.c
bool passes_self_check(void);
