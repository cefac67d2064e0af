// Runs the matrix instructions that QEMU refuses. Its signal frame holds no vector state, so
// what the handler leaves in the registers is what the program goes on with.
#include "simulator.h"

#include <stdatomic.h>
#include <ucontext.h>

#define EACH_GROUP(instruction, state)                                                             \
    do {                                                                                           \
        uint8_t *at = (state).registers;                                                           \
        __asm__ volatile(WITH_V(".irp group,v0,v8,v16,v24\n" instruction " \\group,(%0)\n"         \
                                "add %0,%0,%1\n.endr")                                             \
                         : "+&r"(at)                                                               \
                         : "r"(8 * (state).vlenb)                                                  \
                         : "memory");                                                              \
    } while (0)

static unsigned long read_vtype(void) {
    unsigned long vtype;
    __asm__ volatile(WITH_V("csrr %0,vtype") : "=r"(vtype));
    return vtype;
}

// An illegal vtype marks a thread that has not used its vector unit.
void forget_vector_state(void) {
    __asm__ volatile(WITH_V("vsetvl zero,%0,%0")::"r"(1ul << 63));
}

bool has_vector_state(void) {
    return (long)read_vtype() >= 0;
}

// Instructions are 2-byte aligned, and a short one may end its page.
static uint32_t word_at(unsigned long address) {
    const volatile uint16_t *half = (const uint16_t *)address;
    uint32_t low = half[0];
    return (low & 3) == 3 ? low | (uint32_t)half[1] << 16 : low;
}

static void note_unpinned(uint64_t executed) {
    static atomic_flag said = ATOMIC_FLAG_INIT;
    count(UNPINNED, executed);
    if (!atomic_flag_test_and_set(&said))
        say("a thread that is not pinned to matrix cores ran a matrix instruction; "
            "on a board, that takes SpacemiT's own kernel");
}

// Runs the matrix instructions from `*pc` on, and says why the first is illegal if it is.
static const char *run_from(unsigned long *pc) {
    const uint64_t cores = cores_of_this_thread();
    if (!(cores & MATRIX_CORES))
        return SET_ASIDE_CORES ? "this thread is not on a matrix core; write 0 to "
                                 "/proc/set_ai_thread first"
                               : "this thread is not on a matrix core; pin it to CPUs 0-3";
    VectorState state;
    state.vtype = read_vtype();
    __asm__ volatile(WITH_V("csrr %0,vlenb\ncsrr %1,vl") : "=r"(state.vlenb), "=r"(state.vl));
    EACH_GROUP("vs8r.v", state);
    const char *mistake = NULL;
    uint64_t executed = 0;
    // A trap costs more than the arithmetic, so neighbours share one.
    for (; is_matrix_word(word_at(*pc)) && !(mistake = execute(word_at(*pc), &state)); *pc += 4)
        executed++;
    if (!executed) return mistake;
    EACH_GROUP("vl8re8.v", state);
    count(EXECUTED, executed);
    count(TRAPS, 1);
    if (cores & ~MATRIX_CORES) note_unpinned(executed);
    return NULL;
}

void on_illegal_instruction(int number, siginfo_t *info, void *context) {
    (void)number;
    unsigned long *pc = &((ucontext_t *)context)->uc_mcontext.__gregs[REG_PC];
    const bool was_sent = info->si_code <= 0;
    if (!was_sent && is_matrix_word(word_at(*pc))) {
        const char *mistake = run_from(pc);
        if (!mistake) return;
        count(REJECTED, 1);
        say("error: matrix instruction %08x at %#lx is illegal: %s", word_at(*pc), *pc, mistake);
    }
    pass_to_program(info, context);
}
