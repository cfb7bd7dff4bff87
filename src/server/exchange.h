/* One request and its reply. A connection has one exchange, which it reuses. */
#ifndef MM_SERVER_EXCHANGE_H
#define MM_SERVER_EXCHANGE_H

#include "server/delivery.h"
#include "server/list.h"

#include <microhttpd.h>

struct mm_server;
struct mm_route;

enum mm_method { MM_GET = 1, MM_HEAD = 2, MM_POST = 4, MM_OPTIONS = 8, MM_OTHER_METHOD = 16 };

/* The request headers that matter to us; NULL where absent. */
struct mm_request_headers {
    const char *origin, *preflight_method;
    const char *if_none_match, *if_range, *range;
    const char *content_length, *transfer_encoding;
};

/* What a suspended exchange waits for. */
enum mm_wait {
    MM_WAIT_WORK,   /* its reply has not begun: a hang-up cancels the work */
    MM_WAIT_MEMORY, /* likewise, and it tries again at each tick */
    MM_WAIT_BYTES,  /* in mid-reply: the next write will show a hang-up, and a half-close is none */
};

struct mm_exchange {
    struct mm_server *server;
    struct MHD_Connection *connection;
    struct mm_link link; /* in http.exchanges */
    char *target;        /* the path and query as they were sent */
    size_t target_capacity;

    /* From here on, cleared for each request. */
    uint64_t began;
    enum mm_method method; /* 0 until the headers have come */
    struct mm_request_headers headers;
    const struct mm_route *route;
    const char *tail; /* the target after the route's path */
    uint64_t body_size;
    struct mm_delivery delivery;
    struct mm_link suspension;
    enum mm_wait wait;
    bool aborted;
    bool left_unread;      /* it was refused before its body */
    struct mm_error error; /* once it has a code, that is the reply */
};

/* For routes. */

/* Parks the exchange; its route, or its reply's reader, is called again after mm_exchange_wake().
 */
void mm_exchange_suspend(struct mm_exchange *exchange, enum mm_wait wait);
void mm_exchange_wake(struct mm_exchange *exchange);

/* Closes the connection, with no reply or one cut short. */
void mm_exchange_abort(struct mm_exchange *exchange);

/* For http.c. */

struct mm_exchange *mm_exchange_new(struct mm_server *server, struct MHD_Connection *connection);
void mm_exchange_free(struct mm_exchange *exchange);

int mm_exchange_socket(struct mm_exchange *exchange);

bool mm_exchange_begin(struct mm_exchange *exchange, const char *target);

/* Called when the headers have come, for each piece of the body, and then with none until there is
 * a reply. False closes the connection. */
bool mm_exchange_advance(struct mm_exchange *exchange, const char *method, const char *piece,
                         size_t size);

void mm_exchange_end(struct mm_exchange *exchange, bool completed);

/* Aborts the suspended exchanges whose clients have gone, and wakes those that wait for memory. */
void mm_exchanges_check_suspended(struct mm_link *suspended);

/* Makes libmicrohttpd notice clients that left in the middle of a request. */
void mm_exchanges_check_all(struct mm_link *exchanges);

#endif
