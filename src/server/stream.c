#include "server/stream.h"

#include "base/size.h"

#include <string.h>

enum { MOST_CHUNKS_AHEAD = 32 }; /* the bits of made_early */

static struct mm_stream *stream_of(struct mm_flow *flow)
{
    return MM_OWNER(flow, struct mm_stream, flow);
}

static uint64_t bytes_in(const struct mm_stream *stream, uint64_t chunks)
{
    return MM_MIN(chunks * stream->chunk_size, stream->size);
}

static enum mm_demand demand(struct mm_flow *flow)
{
    struct mm_stream *stream = stream_of(flow);
    bool wanted = !stream->stopped && bytes_in(stream, stream->claimed) < stream->size;
    bool has_room = bytes_in(stream, stream->claimed + 1) <= stream->consumed + stream->capacity &&
                    stream->claimed - stream->made < MOST_CHUNKS_AHEAD;
    return wanted && has_room ? MM_DEMAND_SHORT : MM_DEMAND_NONE;
}

static uint64_t claim(struct mm_flow *flow)
{
    return stream_of(flow)->claimed++;
}

static void make_chunk(struct mm_flow *flow, uint64_t chunk, bool lengthy)
{
    const struct mm_stream *stream = stream_of(flow);
    uint64_t position = bytes_in(stream, chunk);
    (void)lengthy;
    mm_output_read(stream->output, stream->start + position,
                   (size_t)(bytes_in(stream, chunk + 1) - position),
                   stream->buffer + position % stream->capacity);
}

static void finish_chunk(struct mm_flow *flow, uint64_t chunk)
{
    struct mm_stream *stream = stream_of(flow);
    stream->made_early |= UINT32_C(1) << (chunk - stream->made);
    for (; stream->made_early & 1; stream->made_early >>= 1)
        stream->made++;
    mm_scheduler_wake(stream->scheduler, flow);
    stream->progressed(stream);
}

void mm_stream_start(struct mm_stream *stream)
{
    static const struct mm_flow_class class = {demand, claim, make_chunk, finish_chunk};
    stream->flow.class = &class;
    mm_scheduler_wake(stream->scheduler, &stream->flow);
}

void mm_stream_stop(struct mm_stream *stream)
{
    stream->stopped = true;
    mm_flow_withdraw(&stream->flow);
}

bool mm_stream_idle(const struct mm_stream *stream)
{
    return stream->flow.running == 0;
}

bool mm_stream_complete(const struct mm_stream *stream)
{
    return bytes_in(stream, stream->made) == stream->size;
}

size_t mm_stream_read(struct mm_stream *stream, uint64_t position, void *out, size_t room)
{
    uint64_t ready = bytes_in(stream, stream->made);
    if (position >= ready)
        return 0;
    size_t offset = (size_t)(position % stream->capacity);
    size_t size = (size_t)MM_MIN(ready - position, MM_MIN(room, stream->capacity - offset));
    memcpy(out, stream->buffer + offset, size);
    if (stream->capacity < stream->size) {
        stream->consumed = position + size;
        mm_scheduler_wake(stream->scheduler, &stream->flow);
    }
    return size;
}
