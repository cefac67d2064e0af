// Answers the host's requests, one at a time, until it hangs up.
#include "simulator.h"

struct settings settings;

union argument {
    struct {
        void *data;
        size_t length;
    };
    uint64_t handle;
};

typedef int entry_point(uint64_t handle, uint32_t scalars, union argument *arguments);
enum { OPEN_SCALARS = 0x00020001, CLOSE_SCALARS = 0x01000010 };

static struct session {
    entry_point *entry;
    uint64_t handle;
} sessions[64];

static void transfer(int direction, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        int count = SYSTEM_CALL(direction, 0, (char *)data + done, size - done);
        if (count <= 0) SYSTEM_CALL(SYS_EXIT_GROUP, 0);
        done += count;
    }
}

static void reply(int status, uint32_t handle) {
    transfer(SYS_WRITE, &(struct reply){status, handle}, sizeof(struct reply));
}

static struct session *session_of(uint64_t handle) {
    return handle - 1 < COUNT(sessions) && sessions[handle - 1].entry ? &sessions[handle - 1]
                                                                      : NULL;
}

static int call(const struct session *session, uint32_t scalars, union argument *arguments) {
    int status = session->entry(session->handle, scalars, arguments);
    require_idle_dma("an RPC returned");
    return status;
}

static void open_session(void) {
    static struct library_name name;
    transfer(SYS_READ, &name, sizeof name);
    size_t slot = 0;
    while (session_of(slot + 1)) slot++;
    struct session session = {load_entry(name.path, name.entry), 0};
    uint32_t length = strlen(name.uri) + 1;
    union argument arguments[3] = {{{&length, sizeof length}}, {{name.uri, length}}};
    int status = !session.entry            ? ON_DSP(CANNOT_LOAD)
                 : slot == COUNT(sessions) ? ON_DSP(NO_MEMORY)
                                           : call(&session, OPEN_SCALARS, arguments);
    if (!status) sessions[slot] = (struct session){session.entry, arguments[2].handle};
    reply(status, slot + 1);
}

static int close_session(struct session *session) {
    if (!session) return BAD_PARAMETER;
    int status = call(session, CLOSE_SCALARS, &(union argument){.handle = session->handle});
    session->entry = NULL;
    return status;
}

static void invoke(const struct session *session, uint32_t scalars) {
    static uint32_t lengths[MOST_BUFFERS];
    static union argument arguments[MOST_BUFFERS];
    static void *blocks[MOST_BUFFERS];
    unsigned inputs = input_count(scalars), buffers = buffer_count(scalars);
    transfer(SYS_READ, lengths, buffers * sizeof *lengths);
    for (unsigned i = 0; i < buffers; i++) {
        if (!(blocks[i] = malloc(lengths[i]))) fault("an RPC's arguments are too large");
        if (i < inputs) transfer(SYS_READ, blocks[i], lengths[i]);
        arguments[i] = (union argument){{blocks[i], lengths[i]}};
    }
    take_packet_count();
    int status = session ? call(session, scalars, arguments) : BAD_PARAMETER;
    count(PACKETS, take_packet_count());
    count(RPCS, session != NULL);
    reply(status, 0);
    for (unsigned i = 0; i < buffers; i++) {
        if (i >= inputs && !status) transfer(SYS_WRITE, blocks[i], lengths[i]);
        free(blocks[i]);
    }
}

_Noreturn void serve(void) {
    transfer(SYS_READ, &settings, sizeof settings);
    become_first_thread();
    reserve_address_space();
    open_counters();
    for (;;) {
        struct request request;
        transfer(SYS_READ, &request, sizeof request);
        switch (request.kind) {
        case OPEN:
            open_session();
            break;
        case INVOKE:
            invoke(session_of(request.handle), request.scalars);
            break;
        case CLOSE:
            reply(close_session(session_of(request.handle)), 0);
            break;
        case REGISTER:
            reply(register_buffer(request.fd, request.size, request.flags), 0);
            break;
        case UNREGISTER:
            reply(unregister_buffer(request.fd), 0);
            break;
        case FORGET:
            reply(forget_buffer(request.fd), 0);
            break;
        }
    }
}
