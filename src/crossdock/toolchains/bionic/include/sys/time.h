#pragma once
#include <sys/types.h>
#include <time.h>

__BEGIN_DECLS
struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

int gettimeofday(struct timeval *, void *);
__END_DECLS
