// Linked first into every program (with PROGRAM defined) and every library.
#include "hooks.h"

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN void *__dso_handle = &__dso_handle;

__attribute__((section(".note.android.ident"), used, retain, aligned(4))) static const struct {
    uint32_t name_size, api_size, type;
    char name[8];
    uint32_t api;
} note = {8, 4, 1, "Android", __ANDROID_API__};

static void call(void *function) {
    ((void (*)(void))function)();
}

HIDDEN int atexit(void (*function)(void)) {
    return __cxa_atexit(call, function, &__dso_handle);
}

HIDDEN int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    return __register_atfork(prepare, parent, child, &__dso_handle);
}

#ifdef PROGRAM
#if __ANDROID_API__ >= 29
// Bionic keeps eight words between the thread pointer and a program's TLS segment. The linker
// leaves room for them only if the segment is aligned to their size.
__asm__(".pushsection .tdata.alignment, \"awTR\", @progbits; .balign 64; .popsection");
#endif

int main(int, char **, char **);
extern HIDDEN void (*__fini_array_start[])(void), (*__fini_array_end[])(void);

// The system's linker runs a program's constructors, but not its destructors.
static int run_main(int count, char **words, char **environment) {
    for (void (**destructor)(void) = __fini_array_start; destructor < __fini_array_end;)
        atexit(*destructor++);
    return main(count, words, environment);
}

__attribute__((used)) static void start(void *stack) {
    static const void *no_arrays[8];
    __libc_init(stack, NULL, run_main, no_arrays);
}

__attribute__((naked)) void _start(void) {
    __asm__("mov x29, #0; mov x30, #0; mov x0, sp; b start");
}
#else
__attribute__((destructor)) static void finalize(void) {
    __cxa_finalize(&__dso_handle);
}
#endif
