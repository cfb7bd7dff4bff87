/* systemd's side of the service. Without libsystemd, or outside a unit, these do nothing. */
#ifndef MM_SERVER_SUPERVISOR_H
#define MM_SERVER_SUPERVISOR_H

#include "base/error.h"

#include <uv.h>

enum { MM_FIRST_INHERITED_SOCKET = 3 };

/* How many listening sockets were passed to us, or -1 if they are of no use. */
int mm_supervisor_sockets(struct mm_error *err);

/* Reports readiness, and feeds the watchdog from the loop, so that a stuck loop is restarted. */
void mm_supervisor_ready(uv_loop_t *loop, uv_timer_t *watchdog);

/* Asks for that long to finish in, even if it is more than the unit's TimeoutStopSec=. */
void mm_supervisor_stopping(double seconds);

#endif
