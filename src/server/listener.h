/* The listening sockets. We accept, not libmicrohttpd: it takes only one socket, and can go deaf
 * for good at its connection limit. */
#ifndef MM_SERVER_LISTENER_H
#define MM_SERVER_LISTENER_H

#include "base/error.h"

#include <uv.h>

struct mm_server;

enum { MM_MAX_LISTENERS = 12 };

/* Starts as {0}. */
struct mm_listeners {
    struct mm_server *server;
    struct mm_listener {
        uv_poll_t poll;
        int socket;
    } items[MM_MAX_LISTENERS];
    size_t count, inherited; /* those from systemd come first */
    size_t connection_limit;
    const char *socket_file; /* ours to remove */
    bool accepting;
};

/* Listens where the options say, and prints "listening on ..." for each socket. */
bool mm_listeners_open(struct mm_listeners *listeners, struct mm_server *server,
                       struct mm_error *err);

/* Accepts if there is room for another connection, else pauses. Returns which. */
bool mm_listeners_update(struct mm_listeners *listeners);

/* May be called again, or without having been opened. */
void mm_listeners_close(struct mm_listeners *listeners);

#endif
