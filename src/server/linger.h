/* Closing a socket with unread input resets it, and the client loses the reply that says why we did
 * not read it. So such a socket stays open a little longer, and its input is thrown away. */
#ifndef MM_SERVER_LINGER_H
#define MM_SERVER_LINGER_H

#include "server/http.h"

/* Keeps a duplicate of the socket, if it can, as one of http's connections. */
void mm_linger_start(struct mm_http *http, int socket);

/* Closes those that began before `time`. */
void mm_linger_end_before(struct mm_http *http, uint64_t time);

#endif
