/* Makes a range of an output on the workers, chunk by chunk, while its start is already being read.
 * The buffer holds either the whole range, or a few chunks as a ring that its reader paces. */
#ifndef MM_SERVER_STREAM_H
#define MM_SERVER_STREAM_H

#include "formats/output.h"
#include "server/scheduler.h"

/* Set the public fields, and zero the rest, before mm_stream_start(). */
struct mm_stream {
    struct mm_scheduler *scheduler;
    const struct mm_output *output;
    uint64_t start, size;
    unsigned char *buffer;
    size_t capacity, chunk_size; /* the capacity is at least `size`, or a whole number of chunks */
    /* For a ring whose reader always has room for a chunk. While chunks are made faster than they
     * could be copied from a worker, mm_stream_read() makes them in place. */
    bool reads_whole_chunks;
    /* Called after each chunk of a worker's, also once stopped. May free the stream if it is idle.
     */
    void (*progressed)(struct mm_stream *stream);

    /* Private. */
    struct mm_flow flow;
    uint64_t claimed, made; /* in chunks; all those before `made` are done */
    uint32_t made_early;    /* a bit for each chunk from `made` on */
    uint64_t consumed;
    bool stopped;
    atomic_bool made_by_reader;
};

void mm_stream_start(struct mm_stream *stream);

/* Starts no more chunks. The stream and what it points to must stay until it is idle. */
void mm_stream_stop(struct mm_stream *stream);
bool mm_stream_idle(const struct mm_stream *stream);
bool mm_stream_complete(const struct mm_stream *stream);

/* Copies as much as is ready from `position` in the range, up to `room`, and returns how much.
 * In a ring, that and all before it may then be overwritten. */
size_t mm_stream_read(struct mm_stream *stream, uint64_t position, void *out, size_t room);

#endif
