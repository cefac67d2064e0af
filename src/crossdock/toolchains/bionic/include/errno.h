#pragma once
#include <linux/errno.h>
#include <sys/types.h>

__BEGIN_DECLS
#define ENOTSUP EOPNOTSUPP
int *__errno(void) __attribute__((__const__));
#define errno (*__errno())
__END_DECLS
