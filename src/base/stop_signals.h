/* Defers SIGINT, SIGTERM and SIGHUP, so that a batch can stop between two steps and keep what it
 * has done. A signal that is being ignored, as under nohup, stays ignored. */
#pragma once

void stop_signals_hold(void);

/* One that has arrived, or 0. It does not wait. */
int stop_signals_take(void);

void stop_signals_release(void);
