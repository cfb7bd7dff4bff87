/* A few chunks of memory through which one client reads a reply that is not kept. The reader paces
 * the workers, so a mesh of any size takes the same memory and a slow client holds no worker. */
#ifndef MM_SERVER_RING_H
#define MM_SERVER_RING_H

#include "server/conditions.h"
#include "server/job.h"

struct mm_ring {
    struct mm_stream stream;

    /* Private. */
    struct mm_job *job;
    struct mm_exchange *reader; /* NULL once closed */
    struct mm_memory memory;
};

/* The size of the buffer that libmicrohttpd sends a reply of `size` bytes through. */
size_t mm_send_block(const struct mm_server *server, uint64_t size);

size_t mm_ring_size(size_t block, uint64_t size);

/* `block`, or a smaller one that fits into `room` with its ring, if any does. */
size_t mm_send_block_within(size_t block, size_t room);

/* Starts making a range of the exchange's planned job. NULL, with *err set, if there is no memory.
 */
struct mm_ring *mm_ring_open(struct mm_exchange *reader, struct mm_range range, size_t chunk_size,
                             struct mm_error *err);

void mm_ring_close(struct mm_ring *ring);

#endif
