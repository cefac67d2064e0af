/* One thread for each HVX unit, the caller among them. */
#ifndef EQ_HEXAGON_WORKERS_H
#define EQ_HEXAGON_WORKERS_H

#include "hexagon/dsp/loop.h"

void eq_start_workers(void);
void eq_stop_workers(void);
uint32_t eq_worker_count(void);
/* Runs the jobs in order, and returns how many were finished. */
uint32_t eq_run_work(const eq_work *work);

#endif
