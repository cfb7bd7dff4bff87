/* The mesh and tile routes: from a request's text to the cache, or else to a job, and on to a
 * reply. */
#ifndef MM_SERVER_DELIVERY_H
#define MM_SERVER_DELIVERY_H

#include "base/error.h"
#include "server/encoding.h"
#include "server/label.h"
#include "server/list.h"
#include "server/metrics.h"

#include <stdint.h>

struct mm_exchange;

/* What an exchange holds on the way. All zeros at first. */
struct mm_delivery {
    struct mm_order *order;
    struct mm_entry *entry; /* pinned, on a hit */
    struct mm_job *job;
    struct mm_link link; /* among the job's exchanges */
    enum mm_encoding accepted;
    enum mm_provenance provenance;
    struct mm_ring *ring;
    size_t send_block; /* taken from the budget */
    uint64_t range_start;
};

void mm_delivery_receive(struct mm_exchange *exchange, const char *piece, size_t size);
bool mm_delivery_answer(struct mm_exchange *exchange);
void mm_delivery_end(struct mm_exchange *exchange, bool completed);

/* Its key is NULL if the request has not been read. */
struct mm_label mm_delivery_label(const struct mm_delivery *delivery);

/* The memory that the client holds at its own pace, and that dropping it would free. */
size_t mm_delivery_held(const struct mm_exchange *exchange);

#endif
