#pragma once
#include <linux/stat.h>
#include <sys/types.h>
#include <time.h>

__BEGIN_DECLS
struct stat {
    dev_t st_dev;
    ino_t st_ino;
    mode_t st_mode;
    nlink_t st_nlink;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    unsigned long __padding1;
    off_t st_size;
    int st_blksize, __padding2;
    long st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    unsigned __padding3[2];
};
#define st_mtime st_mtim.tv_sec

int stat(const char *, struct stat *);
int fstat(int, struct stat *);
int lstat(const char *, struct stat *);
int mkdir(const char *, mode_t);
__END_DECLS
