// The part of Android's 64-bit C library that a portable C11 library needs. Every function in
// these headers is in API 24, and the stub libraries and the stand-in are made from them.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define __BIONIC__ 1
#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif
#define __noreturn __attribute__((__noreturn__))
#define __printflike(pattern, first) __attribute__((__format__(__printf__, pattern, first)))

typedef long ssize_t, off_t, off64_t, time_t, clock_t, suseconds_t;
typedef unsigned long dev_t, ino_t, useconds_t;
typedef int pid_t, clockid_t;
typedef unsigned mode_t, uid_t, gid_t, nlink_t;
