/* The process's one session with the DSP. It starts at the first need, and never ends. */
#ifndef EQ_HEXAGON_SESSION_H
#define EQ_HEXAGON_SESSION_H

#include "edgequant_hexagon.h"
#include "hexagon/host/fastrpc.h"

typedef struct {
    uint64_t window; /* the bytes that may be mapped below 4 GiB */
    bool dma64;
    eq_hexagon_counts counts;
} eq_session_state;
extern eq_session_state eq_session;

/* Why the DSP cannot be used, or NULL once it has passed its known-answer check. */
const char *eq_dsp_obstacle(void);
/* Whether new tensors should lie where the DSP can read them. */
bool eq_dsp_wants_tensors(void);

/* Guards the session, its buffers and the DSP. */
void eq_lock_session(void);
void eq_unlock_session(void);

#endif
