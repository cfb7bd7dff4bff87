/* How long clients and the server wait for each other: deadlines for slow requests, waits for
 * memory, and dropping the slowest clients when they hold memory that others need. */
#ifndef MM_SERVER_PATIENCE_H
#define MM_SERVER_PATIENCE_H

#include "base/error.h"

struct mm_exchange;
struct mm_server;

/* What has been asked for in vain since the last tick. */
struct mm_pressure {
    size_t lacking;  /* in all */
    size_t headroom; /* the most that one of those must leave free */
};

/* Memory that a client holds at its own pace stops short of the budget, so that small requests
 * still fit, and so that bodies leave room for their own parsing. */
enum mm_use { MM_FOR_WORK, MM_FOR_RING, MM_FOR_BODY };

/* Whether `size` bytes are free for that use. If not, the next tick tries to free them. */
bool mm_memory_is_free(struct mm_server *server, size_t size, enum mm_use use);

/* If the refusal is for memory that others hold, suspends the exchange until the next tick.
 * Otherwise, or once it has waited as long as a job may work, sets its error and returns false. */
bool mm_await_or_fail(struct mm_exchange *exchange, const struct mm_error *refusal);

/* Drops slow clients, slowest first, until the pressure is relieved. */
void mm_relieve_pressure(struct mm_server *server);

/* Updates each client's pace, and drops those whose request is overdue. Call it at even intervals.
 */
void mm_check_clients(struct mm_server *server);

enum { MM_CHECKS_PER_SECOND = 4 };

#endif
