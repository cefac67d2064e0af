#include <string.h>

#include "riscv/spacemit/backend.h"
#include "riscv/spacemit/memory.h"
#include "riscv/spacemit/tcm.h"
#include "riscv/spacemit/workers.h"
#include "tools/tools.h"

#define PRINT(...) eq_print(EQ_STDOUT, __VA_ARGS__)

/* As Linux lists CPUs: 0-3,6. */
static void print_cpus(uint64_t cpus) {
    if (!cpus) PRINT("none");
    while (cpus) {
        const int first = __builtin_ctzll(cpus);
        int last = first - 1;
        for (; last + 1 < EQ_MAX_CORES && cpus >> (last + 1) & 1; last++) cpus &= cpus - 1;
        PRINT(last > first ? "%d-%d" : "%d", first, last);
        if (cpus) PRINT(",");
    }
}

static void print_cores(const eq_board *board) {
    PRINT(board->known ? "cores:" : "cores: none of SpacemiT's");
    for (uint64_t left = board->known; left;) {
        const uint16_t arch = board->arch[__builtin_ctzll(left)];
        if (eq_core_name(arch))
            PRINT(" %s ", eq_core_name(arch));
        else
            PRINT(" %04X ", arch);
        print_cpus(eq_cores_of_arch(board, arch));
        left &= ~eq_cores_of_arch(board, arch);
    }
    PRINT("\npreferred cores: ");
    print_cpus(board->preferred);
    PRINT("\n");
}

static void print_unit(const eq_ime_unit *unit) {
    const char *obstacle = "no preferred core has a matrix unit";
    const uint64_t cpus =
        unit && eq_backend_runs_here(&eq_backend_rvv) ? eq_ime_worker_cores(unit, &obstacle) : 0;
    if (!cpus) {
        PRINT("ime: none (%s)\n", obstacle);
        return;
    }
    PRINT("ime: %d, on cores ", unit->level);
    print_cpus(cpus);
    PRINT("\n");
}

static void print_memory(const eq_board *board) {
    const eq_pool_backend backend = eq_pool_backend_in_use();
    PRINT("memory: %s%s\n", eq_pool_backend_names[backend],
          backend == board->backend ? "" : " (/dev/hugetlb_1g cannot be opened)");
    if (eq_tcm_obstacle()) {
        PRINT("tcm: none (%s)\n", eq_tcm_obstacle());
        return;
    }
    size_t blocks, block_size;
    eq_tcm_layout(&blocks, &block_size);
    PRINT("tcm: %zu blocks of %zu bytes\n", blocks, block_size);
}

static void print_kernel(const eq_backend *active, eq_type type) {
    PRINT("kernel %s: ", eq_type_name(type));
    if (!active->offload_matmul || eq_is_float(eq_format_of(type))) {
        PRINT("%s\n", active->offload_matmul ? eq_backend_rvv.name : active->name);
        return;
    }
    const char *few = eq_board_unit()->kernels[type].few.name;
    const char *many = eq_board_unit()->kernels[type].many.name;
    PRINT(strcmp(few, many) ? "%s %s; %s up to %d rows\n" : "%s %s\n", active->name, many, few,
          EQ_IME_FEW_ROWS);
}

void eq_describe_board(const eq_backend *active) {
    print_cores(eq_spacemit_board());
    print_unit(eq_board_unit());
    print_memory(eq_spacemit_board());
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++) print_kernel(active, eq_all_types[i]);
}
