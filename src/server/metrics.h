/* Counters for /metrics, in Prometheus's text format. */
#ifndef MM_SERVER_METRICS_H
#define MM_SERVER_METRICS_H

#include "base/text.h"

/* Where a reply came from. */
enum mm_provenance { MM_NOT_A_MESH, MM_HIT, MM_MISS, MM_COLLAPSED, MM_PROVENANCE_COUNT };

extern const char *const mm_provenance_names[MM_PROVENANCE_COUNT];

enum {
    MM_STATUS_GONE = 499, /* nginx's number for a connection that ended before its reply began */
    MM_STATUS_LIMIT = 600,
    MM_LATENCY_BUCKETS = 17,
};

struct mm_metrics {
    uint64_t statuses[MM_STATUS_LIMIT];
    struct mm_latencies {
        uint64_t buckets[MM_LATENCY_BUCKETS], count, nanoseconds;
    } latencies[MM_PROVENANCE_COUNT];
    uint64_t reply_bytes, cut_short;
    uint64_t generations, cancellations, restarts;
    uint64_t timed_out_clients, shed_clients;
};

void mm_metrics_count_request(struct mm_metrics *metrics, unsigned status,
                              enum mm_provenance provenance, uint64_t nanoseconds);

/* `subject` is the struct mm_server. */
void mm_metrics_write(struct mm_text *out, const void *subject);

#endif
