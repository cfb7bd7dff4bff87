/* Which code answers which path. */
#ifndef MM_SERVER_ROUTES_H
#define MM_SERVER_ROUTES_H

#include "server/exchange.h"

struct mm_route {
    const char *path;
    bool is_prefix;
    unsigned methods;
    /* Takes a piece of the body, or sets the exchange's error. NULL discards the body. */
    void (*receive)(struct mm_exchange *exchange, const char *piece, size_t size);
    /* Replies, or suspends the exchange. False closes the connection. */
    bool (*answer)(struct mm_exchange *exchange);
};

/* Sets the exchange's route and tail, or its error. */
void mm_route_find(struct mm_exchange *exchange);

#endif
