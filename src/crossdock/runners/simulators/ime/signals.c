// SIGILL always reaches the simulator first. The program still gets those that are its own.
#include "simulator.h"

static struct sigaction programs;

void take_illegal_instructions(void) {
    // Not deferred, so that the program's handler can jump out, or run matrix instructions.
    struct sigaction ours = {.sa_sigaction = on_illegal_instruction,
                             .sa_flags = SA_SIGINFO | SA_NODEFER};
    LIBC(sigaction)(SIGILL, &ours, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGILL);
    LIBC(sigprocmask)(SIG_UNBLOCK, &only, NULL);
}

void pass_to_program(siginfo_t *info, void *context) {
    const struct sigaction action = programs, fatal = {.sa_handler = SIG_DFL};
    if (action.sa_handler == SIG_IGN && info->si_code <= 0) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        LIBC(sigaction)(SIGILL, &fatal, NULL);
        raise(SIGILL);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) programs = fatal;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGILL, info, context);
    else
        action.sa_handler(SIGILL);
}

REPLACES_LIBC int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct sigaction wanted = action ? *action : programs;
    if (number != SIGILL) {
        sigdelset(&wanted.sa_mask, SIGILL);
        return LIBC(sigaction)(number, action ? &wanted : NULL, old);
    }
    if (old) *old = programs;
    programs = wanted;
    return 0;
}

REPLACES_LIBC sighandler_t signal(int number, sighandler_t handler) {
    if (number != SIGILL) return LIBC(signal)(number, handler);
    struct sigaction action = {.sa_handler = handler}, old;
    sigaction(SIGILL, &action, &old);
    return old.sa_handler;
}

// What `signal` is called in a program compiled as strict ISO C.
REPLACES_LIBC sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return number == SIGILL ? signal(number, handler) : LIBC(__sysv_signal)(number, handler);
}

static const sigset_t *without_sigill(const sigset_t *set, sigset_t *copy) {
    if (!set) return NULL;
    *copy = *set;
    sigdelset(copy, SIGILL);
    return copy;
}

REPLACES_LIBC int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t copy;
    return LIBC(sigprocmask)(how, without_sigill(set, &copy), old);
}

REPLACES_LIBC int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t copy;
    return LIBC(pthread_sigmask)(how, without_sigill(set, &copy), old);
}
