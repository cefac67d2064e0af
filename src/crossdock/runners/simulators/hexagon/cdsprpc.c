// A stand-in for a phone's libcdsprpc.so. Its DSP is a second QEMU process, and its buffers are
// anonymous files, which cost nothing until they are touched.
#define _GNU_SOURCE
#include "protocol.h"

#include <errno.h>
#include <linux/memfd.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMPUTE_DOMAIN = 3, CONNECTION_LOST = 104, FAULT_STATUS = 70 };

struct argument {
    void *data;
    size_t length;
};

struct buffer {
    struct buffer *next;
    char *data;
    size_t size;
    int fd;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *buffers;
static bool unsigned_process;
static struct {
    pid_t pid; // 0 while no handle is open
    int socket, handles;
    bool lost;
} dsp;

static void unlock(int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}
#define HOLD_LOCK __attribute__((cleanup(unlock))) int held = pthread_mutex_lock(&lock)

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static uint32_t number(const char *name, uint32_t otherwise) {
    return *setting(name) ? strtoul(setting(name), NULL, 10) : otherwise;
}

static uint32_t vtcm_size(void) {
    return number("CROSSDOCK_DSP_VTCM", 8 << 20);
}

static int refuse(int status, const char *why, const char *detail) {
    fprintf(stderr, "FastRPC stand-in: %s%s\n", why, detail);
    return status;
}

// A program that falls back to its CPU must not hide a fault, unless that is what is tested.
static void lose_dsp(void) {
    dsp.lost = true;
    if (number("CROSSDOCK_DSP_SURVIVE_FAULTS", 0)) return;
    refuse(0, "error: the simulated DSP has stopped", "");
    fflush(NULL);
    _exit(FAULT_STATUS);
}

static void transfer(bool sending, void *data, size_t size) {
    for (size_t done = 0; done < size && !dsp.lost;) {
        char *rest = (char *)data + done;
        ssize_t count = sending ? send(dsp.socket, rest, size - done, MSG_NOSIGNAL)
                                : recv(dsp.socket, rest, size - done, 0);
        if (count > 0)
            done += count;
        else if (count == 0 || errno != EINTR)
            lose_dsp();
    }
}

static struct reply await_reply(void) {
    struct reply reply;
    transfer(false, &reply, sizeof reply);
    return dsp.lost ? (struct reply){CONNECTION_LOST, 0} : reply;
}

static int ask(struct request request) {
    if (!dsp.pid) return BAD_PARAMETER;
    transfer(true, &request, sizeof request);
    return await_reply().status;
}

static bool start_dsp(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return false;
    char *command[] = {(char *)setting("CROSSDOCK_DSP_QEMU"), "-cpu", "v73",
                       (char *)setting("CROSSDOCK_DSP_SIMULATOR"), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    int error = posix_spawn(&dsp.pid, command[0], &actions, NULL, command, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        dsp.pid = 0;
        return false;
    }
    dsp.socket = ends[0];
    dsp.lost = false;
    struct settings settings = {
        .arch = number("CROSSDOCK_DSP_ARCH", 0),
        .window = number("CROSSDOCK_DSP_WINDOW", 0),
        .vtcm = vtcm_size(),
        .extended_map = number("CROSSDOCK_DSP_EXTENDED_MAP", 0),
        .host_pid = getpid(),
    };
    snprintf(settings.counts, sizeof settings.counts, "%s", setting("CROSSDOCK_COUNTS"));
    transfer(true, &settings, sizeof settings);
    return true;
}

static void stop_idle_dsp(void) {
    if (dsp.handles || !dsp.pid) return;
    shutdown(dsp.socket, SHUT_RDWR);
    close(dsp.socket);
    waitpid(dsp.pid, NULL, 0);
    dsp.pid = 0;
}

static bool find_library(const char *file, char *path) {
    const char *folders = getenv("DSP_LIBRARY_PATH");
    if (!folders) folders = setting("ADSP_LIBRARY_PATH");
    for (int length; *folders; folders += length + (folders[length] == ';')) {
        length = strcspn(folders, ";");
        char candidate[LONGEST_TEXT];
        snprintf(candidate, sizeof candidate, "%.*s/%s", length, folders, file);
        if (realpath(candidate, path)) return true;
    }
    return false;
}

// Tells the check that the DSP really took this library.
static void note_loaded(const char *path) {
    FILE *evidence = fopen(setting("CROSSDOCK_EVIDENCE"), "a");
    if (!evidence) return;
    fprintf(evidence, "%s\n", path);
    fclose(evidence);
}

int remote_session_control(uint32_t request, int *data, uint32_t size) {
    HOLD_LOCK;
    if (request != 2) return UNSUPPORTED;
    if (size != 2 * sizeof(int) || data[0] != COMPUTE_DOMAIN) return BAD_PARAMETER;
    unsigned_process = data[1];
    return 0;
}

int remote_handle_control(uint32_t request, uint32_t *query, uint32_t size) {
    if (request != 2) return UNSUPPORTED;
    if (size != 3 * sizeof(uint32_t) || query[0] != COMPUTE_DOMAIN) return BAD_PARAMETER;
    uint32_t arch = number("CROSSDOCK_DSP_ARCH", 0);
    // The architecture is the low byte alone, so the others are not left at zero.
    uint32_t answers[] = {
        [1] = 1, [3] = 4, [4] = vtcm_size(), [5] = 1, [6] = 0x8c00 | arch / 10 << 4 | arch % 10};
    if (query[1] >= sizeof answers / sizeof *answers) return UNSUPPORTED;
    query[2] = answers[query[1]];
    return 0;
}

int remote_handle64_open(const char *uri, uint64_t *handle) {
    HOLD_LOCK;
    struct library_name name = {0};
    char file[256];
    if (strlen(uri) >= sizeof name.uri || !strstr(uri, "&_dom=cdsp") ||
        sscanf(uri, "file:///%255[^?]?%255[^&]", file, name.entry) != 2)
        return refuse(BAD_PARAMETER, "this is not file:///FILE?ENTRY&_dom=cdsp: ", uri);
    if (!unsigned_process)
        return refuse(ON_DSP(CANNOT_LOAD), "ask for an unsigned process before opening ", file);
    if (!find_library(file, name.path))
        return refuse(ON_DSP(CANNOT_LOAD), "the DSP's search path lacks ", file);
    if (!dsp.pid && !start_dsp()) return refuse(CANNOT_LOAD, "cannot start the DSP for ", file);
    strcpy(name.uri, uri);
    transfer(true, &(struct request){.kind = OPEN}, sizeof(struct request));
    transfer(true, &name, sizeof name);
    struct reply reply = await_reply();
    *handle = reply.handle;
    dsp.handles += !reply.status;
    if (!reply.status) note_loaded(name.path);
    stop_idle_dsp();
    return reply.status;
}

int remote_handle64_invoke(uint64_t handle, uint32_t scalars, struct argument *arguments) {
    HOLD_LOCK;
    if (!dsp.pid) return BAD_PARAMETER;
    if (scalars & 255) return refuse(UNSUPPORTED, "handles as arguments are not modelled", "");
    unsigned inputs = input_count(scalars), count = buffer_count(scalars);
    uint32_t lengths[MOST_BUFFERS];
    for (unsigned i = 0; i < count; i++) {
        if (arguments[i].length > 32 << 20)
            return refuse(NO_MEMORY, "an argument is over 32 MiB; map it instead", "");
        lengths[i] = arguments[i].length;
    }
    struct request request = {.kind = INVOKE, .scalars = scalars, .handle = handle};
    transfer(true, &request, sizeof request);
    transfer(true, lengths, count * sizeof *lengths);
    for (unsigned i = 0; i < inputs; i++) transfer(true, arguments[i].data, lengths[i]);
    int status = await_reply().status;
    for (unsigned i = inputs; i < count && !status; i++)
        transfer(false, arguments[i].data, lengths[i]);
    return dsp.lost ? CONNECTION_LOST : status;
}

int remote_handle64_close(uint64_t handle) {
    HOLD_LOCK;
    int status = ask((struct request){.kind = CLOSE, .handle = handle});
    if (status != BAD_PARAMETER) dsp.handles--;
    stop_idle_dsp();
    return status;
}

static struct buffer **link_to(const void *data) {
    struct buffer **link = &buffers;
    while (*link && (size_t)((char *)data - (*link)->data) >= (*link)->size) link = &(*link)->next;
    return link;
}

static void *allocate(size_t size) {
    HOLD_LOCK;
    int fd = syscall(SYS_memfd_create, "rpcmem", MFD_CLOEXEC);
    void *data = fd < 0 || ftruncate(fd, (size + 0xffff) & ~(size_t)0xffff)
                     ? MAP_FAILED
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    struct buffer *buffer = data == MAP_FAILED ? NULL : malloc(sizeof *buffer);
    if (!buffer) {
        close(fd);
        return NULL;
    }
    *buffer = (struct buffer){buffers, data, size, fd};
    buffers = buffer;
    return data;
}

void *rpcmem_alloc(int heap, uint32_t flags, int size) {
    (void)heap, (void)flags;
    return size > 0 ? allocate(size) : NULL;
}

static void *allocate_any_size(int heap, uint32_t flags, size_t size) {
    (void)heap, (void)flags;
    return allocate(size);
}

// Chosen when dlsym asks, so that it can be missing, as it is on older phones.
static void *choose_rpcmem_alloc2(void) {
    return number("CROSSDOCK_DSP_RPCMEM_ALLOC2", 1) ? allocate_any_size : NULL;
}
void *rpcmem_alloc2(int heap, uint32_t flags, size_t size)
    __attribute__((ifunc("choose_rpcmem_alloc2")));

int rpcmem_to_fd(void *data) {
    HOLD_LOCK;
    struct buffer *buffer = *link_to(data);
    return buffer ? buffer->fd : -1;
}

void rpcmem_free(void *data) {
    HOLD_LOCK;
    struct buffer **link = link_to(data), *buffer = *link;
    if (!buffer) return;
    ask((struct request){.kind = FORGET, .fd = buffer->fd});
    *link = buffer->next;
    munmap(buffer->data, buffer->size);
    close(buffer->fd);
    free(buffer);
}

int fastrpc_mmap(int domain, int fd, void *data, int offset, size_t size, int flags) {
    HOLD_LOCK;
    struct buffer *buffer = *link_to(data);
    if (domain != COMPUTE_DOMAIN || offset || !buffer || buffer->fd != fd || !size ||
        size > buffer->size)
        return BAD_PARAMETER;
    return ask((struct request){.kind = REGISTER, .fd = fd, .flags = flags, .size = size});
}

int fastrpc_munmap(int domain, int fd, void *data, size_t size) {
    HOLD_LOCK;
    (void)data, (void)size;
    if (domain != COMPUTE_DOMAIN) return BAD_PARAMETER;
    return ask((struct request){.kind = UNREGISTER, .fd = fd});
}
