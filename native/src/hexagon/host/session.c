#include "hexagon/host/session.h"

#include <pthread.h>

#include "hexagon/hexagon.h"
#include "hexagon/host/buffer.h"
#include "hexagon/host/settings.h"
#include "tools/op_cases.h"

eq_session_state eq_session;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static eq_error failure;
static _Thread_local bool checking;

void eq_lock_session(void) {
    pthread_mutex_lock(&lock);
}

void eq_unlock_session(void) {
    pthread_mutex_unlock(&lock);
}

/* A child shares the buffers' memory, so a freed tensor's place must not be written again. */
static void before_fork(void) {
    eq_lock_session();
    eq_close_pools();
}

/* The session stays with the parent. */
static void enter_child(void) {
    eq_dsp.lost = true;
    eq_unlock_session();
}

/* Between them these use both kinds of mapping, 1D and 2D DMA, and integer and float HVX. */
static eq_status check_known_answers(eq_error *error) {
    static const eq_op_case cases[] = {
        {.name = "matmul",
         .kind = EQ_OP_MATMUL,
         .in = {{EQ_VIEW_F32, {256, 2}}, {EQ_VIEW_WEIGHTS, {256, 35}, .limit = EQ_Q4_K}},
         .out = {{EQ_VIEW_F32, {35, 2}}}},
        {.name = "softmax",
         .kind = EQ_OP_SOFTMAX,
         .params.softmax.scale = 3,
         .in = {{EQ_VIEW_F32, {40, 2}}}},
    };
    const eq_executor executor = {&eq_backend_hexagon, 1};
    for (size_t i = 0; i < EQ_COUNT(cases); i++) {
        eq_error cause = {"the DSP did not run it"};
        const char *ran_on;
        if (eq_check_op_case(&executor, &cases[i], &ran_on, &cause) != EQ_OK ||
            ran_on != eq_backend_hexagon.name)
            return eq_fail(error, EQ_ERROR_PATH, "the known-answer check failed: %s: %s",
                           cases[i].name, cause.message);
    }
    return EQ_OK;
}

static void start(void) {
    eq_hexagon_settings settings;
    if (eq_read_hexagon_settings(&settings, &failure) || eq_rpc_open(&failure)) return;
    pthread_atfork(before_fork, eq_unlock_session, enter_child);
    const uint64_t usual_window = (uint64_t)(eq_dsp.arch < 75 ? 3000 : 3200) << 20;
    eq_session.window = settings.window ? settings.window : usual_window;
    eq_session.dma64 = settings.dma64 && eq_dsp.mapper != EQ_MAPPER_NONE;
    checking = true;
    check_known_answers(&failure);
    checking = false;
}

const char *eq_dsp_obstacle(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return *failure.message ? failure.message : NULL;
}

bool eq_dsp_wants_tensors(void) {
    const eq_backend *backend;
    return checking ||
           (eq_active_backend(&backend, NULL) == EQ_OK && backend == &eq_backend_hexagon);
}

eq_hexagon_counts eq_hexagon_count(void) {
    eq_lock_session();
    const eq_hexagon_counts counts = eq_session.counts;
    eq_unlock_session();
    return counts;
}
