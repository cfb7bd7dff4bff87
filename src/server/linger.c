#include "server/linger.h"

#include "base/clock.h"
#include "server/server.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct lingerer {
    uv_poll_t poll;
    struct mm_http *http;
    struct mm_link link;
    int socket;
    uint64_t began;
};

static void on_closed(uv_handle_t *handle)
{
    free(MM_OWNER(handle, struct lingerer, poll));
}

static void end(struct lingerer *linger)
{
    mm_list_remove(&linger->link);
    uv_close((uv_handle_t *)&linger->poll, on_closed);
    close(linger->socket);
    linger->http->connection_count--;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    struct lingerer *linger = MM_OWNER(poll, struct lingerer, poll);
    char discarded[64 << 10];
    ssize_t size = status < 0 ? 0 : recv(linger->socket, discarded, sizeof discarded, 0);
    (void)events;
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        end(linger);
}

void mm_linger_start(struct mm_http *http, int socket)
{
    struct lingerer *linger = malloc(sizeof *linger);
    if (!linger)
        return;
    *linger = (struct lingerer){
        .http = http, .socket = fcntl(socket, F_DUPFD_CLOEXEC, 0), .began = mm_clock_now()};
    if (linger->socket < 0 ||
        uv_poll_init(&http->server->loop, &linger->poll, linger->socket) != 0) {
        if (linger->socket >= 0)
            close(linger->socket);
        free(linger);
        return;
    }
    mm_list_append(&http->lingering, &linger->link);
    http->connection_count++;
    uv_poll_start(&linger->poll, UV_READABLE, on_readable);
}

void mm_linger_end_before(struct mm_http *http, uint64_t time)
{
    MM_EACH_LINK (link, &http->lingering) {
        struct lingerer *linger = MM_OWNER(link, struct lingerer, link);
        if (linger->began < time)
            end(linger);
    }
}
