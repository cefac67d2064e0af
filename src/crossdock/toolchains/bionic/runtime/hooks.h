// What the C library exports for start-up code and the compiler, and no program calls by name.
#pragma once
#include <sys/types.h>

__noreturn void __libc_init(void *stack, void (*unused)(void), int (*main)(int, char **, char **),
                            const void *arrays);
int __cxa_atexit(void (*)(void *), void *, void *);
void __cxa_finalize(void *);
int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
__noreturn void __stack_chk_fail(void);
