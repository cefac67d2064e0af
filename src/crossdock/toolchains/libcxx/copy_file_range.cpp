// glibc has had copy_file_range only since 2.27. Told that there is none, libc++ uses sendfile.
#include <errno.h>
#include <sys/types.h>

extern "C" ssize_t __libcxx_copy_file_range(int, loff_t *, int, loff_t *, size_t, unsigned) {
    errno = ENOSYS;
    return -1;
}
