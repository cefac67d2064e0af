#define _GNU_SOURCE
#include "riscv/spacemit/tcm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "riscv/ime.h"
#include "riscv/spacemit/board.h"

enum { WAIT_MICROSECONDS = 100 }; /* ordinary memory will do, so a long wait never pays */

typedef struct {
    size_t block_size, blocks;
    int is_fake;
} layout;

static struct {
    int (*is_available)(void);
    int (*layout_info)(layout *);
    void *(*mem_get)(int);
    void *(*mem_try_wait)(int, size_t);
    int (*mem_release)(int);
    int (*mem_free)(int);
} runtime;

static const char *obstacle;
static layout tcm;
static int first_cpu;
static pid_t owners[EQ_MAX_CORES]; /* the process that asked for each block */

static const char *load(void) {
    const eq_board *board = eq_spacemit_board();
    if (board->tcm_disabled) return "SPACEMIT_DISABLE_TCM is set";
    const uint16_t arch = board->preferred ? board->arch[__builtin_ctzll(board->preferred)] : 0;
    if (!board->level || arch >> 12 != 0xA) return "these cores have none";
    first_cpu = __builtin_ctzll(eq_cores_of_arch(board, arch));
    void *library = RTLD_DEFAULT;
    if (!dlsym(library, "spine_tcm_runtime_is_available") &&
        !(library = dlopen("libspine_tcm.so", RTLD_NOW)))
        return "libspine_tcm.so was not found";
#define FIND(name) (*(void **)&runtime.name = dlsym(library, "spine_tcm_runtime_" #name))
    if (!FIND(is_available) || !FIND(layout_info) || !FIND(mem_get) || !FIND(mem_try_wait) ||
        !FIND(mem_release) || !FIND(mem_free))
        return "libspine_tcm.so lacks a function";
    if (!runtime.is_available() || runtime.layout_info(&tcm)) return "libspine_tcm.so offers none";
    return tcm.block_size < EQ_IME_SCRATCH ? "its blocks are too small" : NULL;
}

static void load_once(void) {
    obstacle = load();
}

const char *eq_tcm_obstacle(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return obstacle;
}

void eq_tcm_layout(size_t *blocks, size_t *block_size) {
    *blocks = tcm.blocks;
    *block_size = tcm.block_size;
}

void *eq_tcm_borrow(int cpu) {
    if (eq_tcm_obstacle() || (size_t)(cpu - first_cpu) >= tcm.blocks) return NULL;
    const int block = cpu - first_cpu;
    if (!owners[block] && runtime.mem_get(block)) owners[block] = getpid();
    /* A forked child shares its parent's claim, and so could not tell when the block is in use. */
    return owners[block] == getpid() ? runtime.mem_try_wait(block, WAIT_MICROSECONDS) : NULL;
}

void eq_tcm_return(int cpu) {
    runtime.mem_release(cpu - first_cpu);
}

__attribute__((destructor)) static void give_up_blocks(void) {
    for (int block = 0; block < EQ_MAX_CORES; block++)
        if (owners[block] && owners[block] == getpid()) runtime.mem_free(block);
}
