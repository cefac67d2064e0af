#pragma once
#include <asm/unistd.h>

#define SYS_futex __NR_futex
#define SYS_getcpu __NR_getcpu
#define SYS_gettid __NR_gettid
