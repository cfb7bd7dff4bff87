/* libmicrohttpd does not watch a suspended connection, and misses an end of input that arrives
 * together with part of a request. Polling now and then costs less than registering each wait with
 * the loop, since most end within a tick. */
#ifndef MM_SERVER_HANG_UPS_H
#define MM_SERVER_HANG_UPS_H

#include "server/list.h"

/* Aborts the suspended exchanges whose clients have gone. */
void mm_hang_ups_abort(struct mm_link *suspended);

/* Makes libmicrohttpd notice clients that left in the middle of a request. */
void mm_hang_ups_reveal(struct mm_link *exchanges);

#endif
