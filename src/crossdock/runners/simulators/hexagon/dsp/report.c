// What the DSP did, and why it stopped.
#include "simulator.h"

static const char *const names[] = {
    "dsp-rpcs",      "dsp-packets", "dsp-mappings", "dsp-evictions", "dsp-faults",
    "dma-transfers", "dma-bytes",   "dma-bytes-in", "dma-bytes-out", "dma-highest-address",
};
static uint64_t *counters[COUNT(names)];

// Each is a file of 8 bytes, shared with every other DSP of the run.
void open_counters(void) {
    static uint64_t unread;
    for (size_t i = 0; i < COUNT(names); i++) {
        char path[LONGEST_TEXT];
        format(path, sizeof path, "%s/%s", settings.counts, names[i]);
        int file = *settings.counts ? open_file(path, OPEN_BOTH | CREATE) : -1;
        bool sized = SYSTEM_CALL(SYS_FTRUNCATE, file, 0, sizeof unread, 0) == 0;
        counters[i] = sized ? map_pages(0, sizeof unread, READ | WRITE, file) : &unread;
        SYSTEM_CALL(SYS_CLOSE, file);
    }
}

void count(enum counter counter, uint64_t more) {
    __atomic_fetch_add(counters[counter], more, __ATOMIC_RELAXED);
}

void count_highest(enum counter counter, uint64_t value) {
    for (uint64_t old; (old = *(volatile uint64_t *)counters[counter]) < value;)
        __sync_bool_compare_and_swap(counters[counter], old, value);
}

void note(const char *pattern, ...) {
    char text[1100];
    va_list values;
    va_start(values, pattern);
    size_t length = format(text, sizeof text, "DSP simulator: ");
    length += format_list(text + length, sizeof text - length, pattern, values);
    va_end(values);
    text[length++] = '\n';
    SYSTEM_CALL(SYS_WRITE, 2, text, length);
}

void fault(const char *pattern, ...) {
    static int only_the_first;
    static char fault_text[1024];
    lock(&only_the_first);
    va_list values;
    va_start(values, pattern);
    format_list(fault_text, sizeof fault_text, pattern, values);
    va_end(values);
    note("error: %s", fault_text);
    if (counters[FAULTS]) count(FAULTS, 1);
    for (;;) SYSTEM_CALL(SYS_EXIT_GROUP, 1);
}

enum { ILLEGAL = 4, TRAP = 5, MISALIGNED = 7, OUT_OF_REACH = 11 };

static void on_crash(int signal, const uint32_t *information, const uint32_t *context) {
    enum { ADDRESS = 3, REGISTERS = 6, PROGRAM_COUNTER = REGISTERS + 41 };
    const char *place = describe_code(context[PROGRAM_COUNTER]);
    uint32_t address = information[ADDRESS];
    if (signal == ILLEGAL || signal == TRAP) fault("%s cannot be executed", place);
    fault("%s touched 0x%x, %s", place, address,
          signal == MISALIGNED ? "which is misaligned" : explain_address(address));
}

void catch_crashes(void *stack, size_t size) {
    enum { WITH_CONTEXT = 4, ON_OWN_STACK = 0x08000000 };
    uintptr_t alternate[] = {(uintptr_t)stack, 0, size};
    SYSTEM_CALL(SYS_SIGALTSTACK, alternate);
    uintptr_t action[5] = {(uintptr_t)on_crash, WITH_CONTEXT | ON_OWN_STACK};
    static const int signals[] = {ILLEGAL, TRAP, MISALIGNED, OUT_OF_REACH};
    for (size_t i = 0; i < COUNT(signals); i++)
        SYSTEM_CALL(SYS_SIGACTION, signals[i], action, 0, 8);
}
