#pragma once
#include <linux/fcntl.h>
#include <sys/types.h>

__BEGIN_DECLS
int open(const char *, int, ...);
int fcntl(int, int, ...);
__END_DECLS
