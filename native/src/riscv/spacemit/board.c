#define _GNU_SOURCE
#include "riscv/spacemit/board.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { X60 = 0x503C, A60 = 0xA03C, MATRIX_FAMILY = 0xA };

static const struct {
    const char *name;
    uint16_t arch;
    uint64_t marchid;
    int level;
} cores[] = {
    {"X60", X60, 0x8000000058000001, 0},
    {"A60", A60, 0x8000000041000001, 1},
    {"X100", 0x5064, 0x8000000058000002, 1}, /* but only where it is preferred by name */
    {"A100", 0xA064, 0x8000000041000002, 2},
};

const char *const eq_pool_backend_names[] = {"NONE", "POSIX", "HPAGE", "HPAGE1GB"};

const char *eq_core_name(uint16_t arch) {
    for (size_t i = 0; i < EQ_COUNT(cores); i++)
        if (cores[i].arch == arch) return cores[i].name;
    return NULL;
}

uint64_t eq_cores_of_arch(const eq_board *board, uint16_t arch) {
    uint64_t mask = 0;
    for (int cpu = 0; arch && cpu < EQ_MAX_CORES; cpu++)
        mask |= (uint64_t)(board->arch[cpu] == arch) << cpu;
    return mask;
}

static void read_cpuinfo(eq_board *board) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char *line = NULL;
    unsigned cpu = EQ_MAX_CORES;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        uint64_t marchid;
        if (sscanf(line, "processor : %u", &cpu) == 1 || cpu >= EQ_MAX_CORES) continue;
        if (sscanf(line, "marchid : %" SCNx64, &marchid) != 1) continue;
        for (size_t i = 0; i < EQ_COUNT(cores); i++)
            if (cores[i].marchid == marchid) board->arch[cpu] = cores[i].arch;
    }
    free(line);
    fclose(file);
    /* A K1's clusters share a marchid, but only the first has the matrix unit. A container may
     * renumber cores; the known-answer check catches that. */
    if (!(eq_cores_of_arch(board, X60) >> 8))
        for (int i = 0; i < 4; i++)
            if (board->arch[i] == X60) board->arch[i] = A60;
}

static uint64_t known_cores(const eq_board *board) {
    uint64_t mask = 0;
    for (int cpu = 0; cpu < EQ_MAX_CORES; cpu++) mask |= (uint64_t)(board->arch[cpu] != 0) << cpu;
    return mask;
}

/* Reads a number between optional spaces. `*text` is left after them. */
static bool read_number(const char **text, int base, unsigned long limit, unsigned long *number) {
    const char *start = *text + strspn(*text, " \t");
    char *end;
    *number = strtoul(start, &end, base);
    *text = end + strspn(end, " \t\r\n");
    return isalnum((unsigned char)*start) && end != start && *number <= limit;
}

/* Leaves `*arch` alone if the variable is not set. */
static eq_status read_arch(const char *variable, int *arch, eq_error *error) {
    const char *value = getenv(variable), *rest = value;
    unsigned long number;
    if (!value) return EQ_OK;
    if (!read_number(&rest, 16, UINT16_MAX, &number) || *rest)
        return eq_fail(error, EQ_ERROR_PATH,
                       "%s is '%.40s'; give a hexadecimal id such as A03C or A064", variable,
                       value);
    *arch = (int)number;
    return EQ_OK;
}

static eq_status find_cores(eq_board *board) {
    read_cpuinfo(board);
    if (!known_cores(board)) {
        int arch = 0;
        EQ_TRY(read_arch("SPACEMIT_CORE_ARCH", &arch, &board->error));
        const long count = arch ? sysconf(_SC_NPROCESSORS_CONF) : 0;
        for (int cpu = 0; cpu < count && cpu < EQ_MAX_CORES; cpu++)
            board->arch[cpu] = (uint16_t)arch;
    }
    board->known = known_cores(board);
    return EQ_OK;
}

static eq_status prefer_arch(eq_board *board) {
    int arch = -1;
    EQ_TRY(read_arch("SPACEMIT_PERFER_CORE_ARCH", &arch, &board->error));
    if (arch >= 0 && !eq_cores_of_arch(board, (uint16_t)arch))
        return eq_fail(&board->error, EQ_ERROR_PATH,
                       "SPACEMIT_PERFER_CORE_ARCH is %04X, but no core here is of that kind", arch);
    for (int cpu = 0; arch < 0 && cpu < EQ_MAX_CORES; cpu++)
        if (board->arch[cpu] >> 12 == MATRIX_FAMILY) arch = board->arch[cpu];
    board->preferred = arch < 0 ? 0 : eq_cores_of_arch(board, (uint16_t)arch);
    for (size_t i = 0; i < EQ_COUNT(cores); i++)
        if (cores[i].arch == arch) board->level = cores[i].level;
    return EQ_OK;
}

static eq_status prefer_ids(eq_board *board) {
    const char *value = getenv("SPACEMIT_PERFER_CORE_ID"), *rest = value;
    uint64_t chosen = 0;
    if (!value) return EQ_OK;
    do {
        unsigned long cpu;
        if (!read_number(&rest, 10, UINT16_MAX, &cpu) || (*rest && *rest != ','))
            return eq_fail(&board->error, EQ_ERROR_PATH,
                           "SPACEMIT_PERFER_CORE_ID is '%.40s'; list CPU numbers, as in 0,1",
                           value);
        if (cpu >= EQ_MAX_CORES || !(board->preferred >> cpu & 1))
            return eq_fail(&board->error, EQ_ERROR_PATH,
                           "SPACEMIT_PERFER_CORE_ID names CPU %lu, which is not a core of the "
                           "preferred kind",
                           cpu);
        chosen |= (uint64_t)1 << cpu;
    } while (*rest++);
    board->preferred = chosen;
    return EQ_OK;
}

static eq_status choose_backend(eq_board *board) {
    const char *value = getenv("SPACEMIT_MEM_BACKEND");
    board->backend = board->known ? EQ_POOL_HPAGE : EQ_POOL_NONE;
    if (!value || !*value) return EQ_OK;
    for (size_t i = 0; i < EQ_COUNT(eq_pool_backend_names); i++)
        if (eq_names_match(value, eq_pool_backend_names[i])) {
            board->backend = (eq_pool_backend)i;
            return EQ_OK;
        }
    return eq_fail(&board->error, EQ_ERROR_PATH,
                   "SPACEMIT_MEM_BACKEND is '%.40s'; choose from NONE POSIX HPAGE HPAGE1GB", value);
}

static eq_status describe(eq_board *board) {
    const char *no_tcm = getenv("SPACEMIT_DISABLE_TCM");
    board->tcm_disabled = no_tcm && strcmp(no_tcm, "0") != 0;
    EQ_TRY(find_cores(board));
    EQ_TRY(prefer_arch(board));
    EQ_TRY(prefer_ids(board));
    return choose_backend(board);
}

static eq_board this_board;

static void describe_this_board(void) {
    this_board.status = describe(&this_board);
    if (this_board.status != EQ_OK) this_board.level = 0;
}

const eq_board *eq_spacemit_board(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_this_board);
    return &this_board;
}
