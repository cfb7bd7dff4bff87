/* Which code answers which path. */
#ifndef MM_SERVER_ROUTES_H
#define MM_SERVER_ROUTES_H

#include "server/exchange.h"

struct mm_route {
    const char *path;
    bool is_prefix;
    unsigned methods;
    enum mm_guard guard;
    /* Takes a piece of the body, or sets the exchange's error, or suspends it to be offered the
     * piece again. NULL discards the body. */
    void (*receive)(struct mm_exchange *exchange, const char *piece, size_t size);
    /* Replies, or suspends the exchange. False closes the connection. */
    bool (*answer)(struct mm_exchange *exchange);
};

/* Sets the exchange's route, tail and pass, or else its error. */
bool mm_route_find(struct mm_exchange *exchange);

/* A target from its path on: proxies may send the whole URL. */
const char *mm_route_path(const char *target);

#endif
