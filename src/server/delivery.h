/* The mesh routes: from a request's text to the cache, or else to a job, and on to a reply. */
#ifndef MM_SERVER_DELIVERY_H
#define MM_SERVER_DELIVERY_H

#include "base/error.h"
#include "server/list.h"

#include <stdint.h>

struct mm_exchange;

/* What an exchange holds on the way. All zeros at first. */
struct mm_delivery {
    struct mm_order *order;
    struct mm_entry *entry; /* pinned, on a hit */
    struct mm_job *job;
    struct mm_link link; /* among the job's exchanges */
    bool collapsed;      /* the job was another request's */
    struct mm_ring *ring;
    uint64_t range_start;
    uint64_t starved_since;
};

void mm_delivery_receive(struct mm_exchange *exchange, const char *piece, size_t size);
bool mm_delivery_answer(struct mm_exchange *exchange);
void mm_delivery_end(struct mm_exchange *exchange, bool completed);

#endif
