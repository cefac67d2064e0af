#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "os/cpu.h"
#include "os/os.h"

/* Large pages need a privilege that programs rarely have, so none are asked for. */
void *eq_os_allocate(size_t size) {
    return _aligned_malloc(size ? size : 1, EQ_CACHE_LINE);
}

void eq_os_free(void *memory) {
    _aligned_free(memory);
}

bool eq_os_start_thread(void (*run)(void *), void *argument) {
    /* Workers outlive FreeLibrary, so their code must too. */
    HMODULE self;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)(void *)run, &self);
    return _beginthread(run, 0, argument) != (uintptr_t)-1;
}

void eq_os_yield(void) {
    SwitchToThread();
}

bool eq_os_after_fork(void (*reset)(void)) {
    (void)reset; /* Windows does not fork */
    return true;
}

eq_os_event *eq_os_event_create(void) {
    return CreateEventA(NULL, FALSE, FALSE, NULL);
}

void eq_os_event_signal(eq_os_event *event) {
    SetEvent(event);
}

void eq_os_event_wait(eq_os_event *event) {
    WaitForSingleObject(event, INFINITE);
}

int eq_os_cpu_count(void) {
    DWORD_PTR ours, all;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &ours, &all)) return 1;
    /* The masks are empty once the process spans several groups of 64. */
    return ours ? __builtin_popcountll(ours) : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* The numbers are spelled out because old headers lack their names. */
unsigned eq_os_cpu_features(void) {
#ifdef __aarch64__
    enum { DOTPROD = 43, I8MM = 66 };
    return EQ_CPU_NEON | (IsProcessorFeaturePresent(DOTPROD) ? EQ_CPU_DOTPROD : 0) |
           (IsProcessorFeaturePresent(I8MM) ? EQ_CPU_I8MM : 0);
#else
    return 0;
#endif
}

uint64_t eq_os_nanoseconds(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    const uint64_t now = (uint64_t)ticks.QuadPart, second = (uint64_t)rate.QuadPart;
    return now / second * 1000000000u + now % second * 1000000000u / second;
}

const char *eq_os_getenv(const char *name) {
    return getenv(name);
}

void eq_os_write(eq_os_stream stream, const char *text) {
    _write((int)stream, text, (unsigned)strlen(text));
}

void eq_os_format(char *text, size_t size, const char *format, va_list values) {
    vsnprintf(text, size, format, values);
}
