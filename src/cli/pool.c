#include "cli/pool.h"

#include "base/size.h"
#include "server/stream.h"

enum { CHUNK_SIZE = 384 << 10, LEAST_CHUNK_SIZE = 1 << 10, MOST_CHUNKS = 32 };

/* That the loop returns is enough: its callers then draw the progress. */
static void on_tick(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

bool mm_pool_start(struct mm_pool *pool, unsigned workers, struct mm_progress *progress,
                   struct mm_error *err)
{
    pool->progress = progress;
    int status = uv_loop_init(&pool->loop);
    if (status)
        return mm_fail(err, MM_ERR_SYSTEM, NULL, "cannot start the workers: %s",
                       uv_strerror(status));
    uv_timer_init(&pool->loop, &pool->tick);
    if (progress->wanted)
        uv_timer_start(&pool->tick, on_tick, MM_PROGRESS_MILLISECONDS, MM_PROGRESS_MILLISECONDS);
    if (mm_scheduler_init(&pool->scheduler, &pool->loop, workers))
        return true;
    mm_pool_stop(pool);
    return mm_fail(err, MM_ERR_OUT_OF_MEMORY, NULL, "out of memory");
}

void mm_pool_stop(struct mm_pool *pool)
{
    uv_close((uv_handle_t *)&pool->tick, NULL);
    uv_run(&pool->loop, UV_RUN_DEFAULT);
    mm_scheduler_release(&pool->scheduler);
    uv_loop_close(&pool->loop);
}

struct preparation {
    struct mm_flow flow;
    struct mm_scheduler *scheduler;
    struct mm_work *work;
    atomic_size_t starting; /* slices that are queued, and have taken no task yet */
};

static struct preparation *preparation_of(struct mm_flow *flow)
{
    return MM_OWNER(flow, struct preparation, flow);
}

/* With no small meshes to keep flowing, a lengthy task is like any other. */
static enum mm_demand tasks_waiting(struct mm_flow *flow)
{
    struct preparation *preparation = preparation_of(flow);
    return mm_work_status(preparation->work).ready > atomic_load(&preparation->starting)
               ? MM_DEMAND_LENGTHY
               : MM_DEMAND_NONE;
}

static uint64_t claim_tasks(struct mm_flow *flow)
{
    return atomic_fetch_add(&preparation_of(flow)->starting, 1);
}

static void run_tasks(struct mm_flow *flow, uint64_t slice, bool lengthy)
{
    (void)slice;
    atomic_fetch_sub(&preparation_of(flow)->starting, 1);
    mm_work_run_slice(preparation_of(flow)->work, lengthy);
}

static void offer_more(struct mm_flow *flow, uint64_t slice)
{
    (void)slice;
    mm_scheduler_wake(preparation_of(flow)->scheduler, flow);
}

bool mm_pool_run(struct mm_pool *pool, struct mm_work *work, struct mm_error *err)
{
    static const struct mm_flow_class class = {tasks_waiting, claim_tasks, run_tasks, offer_more};
    struct preparation preparation = {
        .flow.class = &class, .scheduler = &pool->scheduler, .work = work};
    mm_scheduler_wake(&pool->scheduler, &preparation.flow);
    while (preparation.flow.running) {
        uv_run(&pool->loop, UV_RUN_ONCE);
        mm_progress_preparing(pool->progress);
    }
    mm_flow_withdraw(&preparation.flow);
    return mm_work_result(work, err);
}

/* drain() looks for itself once the loop returns. */
static void on_chunk(struct mm_stream *stream)
{
    (void)stream;
}

static bool drain(struct mm_pool *pool, struct mm_stream *stream, void *block,
                  struct mm_destination *destination, struct mm_error *err)
{
    for (uint64_t written = 0; written < stream->size;) {
        size_t size = mm_stream_read(stream, written, block, stream->chunk_size);
        /* Workers that have finished get their next chunks before the write blocks. */
        uv_run(&pool->loop, size ? UV_RUN_NOWAIT : UV_RUN_ONCE);
        if (!mm_destination_write(destination, block, size, err))
            return false;
        written += size;
        mm_progress_writing(pool->progress, written, stream->size);
    }
    return true;
}

bool mm_pool_write(struct mm_pool *pool, const struct mm_output *output,
                   struct mm_destination *destination, struct mm_memory *memory,
                   struct mm_error *err)
{
    size_t chunks = MM_MIN(2 * pool->scheduler.workers + 2, MOST_CHUNKS);
    size_t share = memory->budget->limit / 8 / chunks;
    size_t chunk_size = MM_MAX(MM_MIN(CHUNK_SIZE, share), LEAST_CHUNK_SIZE);
    struct mm_stream stream = {
        .scheduler = &pool->scheduler,
        .output = output,
        .size = output->size,
        .capacity = (size_t)MM_MIN(output->size, chunks * chunk_size),
        .chunk_size = chunk_size,
        .progressed = on_chunk,
    };
    stream.buffer = mm_alloc(memory, stream.capacity + chunk_size, 1, err);
    if (!stream.buffer)
        return false;
    mm_stream_start(&stream);
    bool written = drain(pool, &stream, stream.buffer + stream.capacity, destination, err);
    mm_stream_stop(&stream);
    while (!mm_stream_idle(&stream))
        uv_run(&pool->loop, UV_RUN_ONCE);
    mm_free(memory, stream.buffer);
    return written;
}
