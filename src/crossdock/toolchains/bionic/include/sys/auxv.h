#pragma once
#include <asm/hwcap.h>
#include <linux/auxvec.h>
#include <sys/types.h>

__BEGIN_DECLS
unsigned long getauxval(unsigned long);
__END_DECLS
