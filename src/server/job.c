#include "server/job.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/size.h"
#include "server/exchange.h"
#include "server/server.h"

#include <stdlib.h>

enum {
    MOST_JOBS = 4096, /* deep, since map viewers never retry a refusal */
    FILL_CHUNK = 512 << 10,
};

static struct mm_job *job_of(struct mm_flow *flow)
{
    return MM_OWNER(flow, struct mm_job, flow);
}

static void release_mesh(struct mm_job *job)
{
    if (job->has_mesh)
        mm_mesh_release(&job->mesh);
    job->has_mesh = false;
}

static void close_to_newcomers(struct mm_job *job)
{
    if (job->joinable)
        mm_table_remove(&job->server->jobs.joinable, &job->node);
    job->joinable = false;
}

static void enter(struct mm_job *job, enum mm_job_state state)
{
    job->state = state;
    if (state != MM_JOB_FILLING)
        close_to_newcomers(job);
    MM_EACH_LINK (link, &job->exchanges)
        mm_exchange_wake(MM_OWNER(link, struct mm_exchange, delivery.link));
}

/* The caller has set job->error. */
static void fail(struct mm_job *job)
{
    if (job->has_mesh)
        mm_work_cancel(&job->mesh.work);
    mm_flow_withdraw(&job->flow);
    mm_stream_stop(&job->fill);
    enter(job, MM_JOB_FAILED);
}

static bool is_unfinished(const struct mm_job *job)
{
    return job->state == MM_JOB_PREPARING || job->state == MM_JOB_STARVED ||
           job->state == MM_JOB_FILLING;
}

static void cancel(struct mm_job *job)
{
    if (!is_unfinished(job))
        return;
    mm_error_set(&job->error, MM_ERR_CANCELLED, NULL, "the request was cancelled");
    fail(job);
}

static void free_if_unused(struct mm_job *job)
{
    struct mm_server *server = job->server;
    if (is_unfinished(job) || !mm_list_empty(&job->exchanges) || job->holds || job->flow.running ||
        !mm_stream_idle(&job->fill))
        return;
    if (job->entry)
        mm_cache_unpin(&server->cache, job->entry);
    mm_budget_give(&server->budget, job->small.size);
    mm_pages_free(&job->small);
    release_mesh(job);
    mm_order_release(job->order);
    mm_list_remove(&job->link);
    server->jobs.count--;
    free(job);
}

/* From here to finish_slice(): what follows the preparation. */

static void complete(struct mm_job *job)
{
    job->bytes = job->entry ? job->entry->pages.bytes : job->small.bytes;
    if (job->entry)
        mm_cache_publish(&job->server->cache, job->entry);
    release_mesh(job);
    enter(job, MM_JOB_DONE);
}

static void on_filled(struct mm_stream *fill)
{
    struct mm_job *job = MM_OWNER(fill, struct mm_job, fill);
    if (job->state == MM_JOB_FILLING && mm_stream_complete(fill))
        complete(job);
    else
        enter(job, job->state);
    free_if_unused(job);
}

static void start_fill(struct mm_job *job)
{
    job->fill = (struct mm_stream){
        .scheduler = &job->server->scheduler,
        .output = &job->mesh.output,
        .size = job->label.size,
        .buffer = job->entry->pages.bytes,
        .capacity = job->entry->pages.size,
        .chunk_size = FILL_CHUNK,
        .progressed = on_filled,
    };
    mm_stream_start(&job->fill);
    enter(job, MM_JOB_FILLING);
}

static void deliver(struct mm_job *job)
{
    struct mm_server *server = job->server;
    bool made = job->small.bytes || !job->mesh.output.size;
    size_t counted = job->small.size;
    mm_memory_reserve(&job->mesh.work.memory, 0, &job->error);
    job->label = mm_label_of(job->order->request, &job->mesh.output);
    job->entry = mm_cache_reserve(&server->cache, &job->label, &job->small);
    mm_budget_give(&server->budget, counted - job->small.size);
    if (made)
        complete(job);
    else if (job->entry)
        start_fill(job);
    else
        enter(job, MM_JOB_PLANNED);
}

/* Waiting while holding memory would deadlock, so the job gives it all back. */
static void starve(struct mm_job *job)
{
    size_t limit = job->server->budget.limit, own = job->order->memory.reserved;
    job->wanted = job->mesh.work.memory.wanted;
    release_mesh(job);
    mm_flow_withdraw(&job->flow);
    if (job->wanted > limit - own) {
        mm_error_set(
            &job->error, MM_ERR_MEMORY_LIMIT, NULL,
            "this request needs at least %s of memory, over the limit of %s (--max-memory)",
            mm_size_text(job->wanted + own).text, mm_size_text(limit).text);
        fail(job);
        return;
    }
    job->state = MM_JOB_STARVED;
    if (!job->starved_since)
        job->starved_since = mm_clock_now();
}

static void fail_or_starve(struct mm_job *job)
{
    if (job->error.code == MM_ERR_MEMORY_BUSY)
        starve(job);
    else
        fail(job);
}

static void finish_slice(struct mm_flow *flow, uint64_t slice)
{
    struct mm_job *job = job_of(flow);
    (void)slice;
    if (job->state == MM_JOB_PREPARING) {
        if (flow->running || !mm_work_status(&job->mesh.work).ended) {
            mm_scheduler_wake(&job->server->scheduler, flow);
            return;
        }
        mm_flow_withdraw(flow);
        if (mm_work_result(&job->mesh.work, &job->error))
            deliver(job);
        else
            fail_or_starve(job);
    }
    free_if_unused(job);
}

static enum mm_demand demand(struct mm_flow *flow)
{
    struct mm_job *job = job_of(flow);
    struct mm_work_status status = mm_work_status(&job->mesh.work);
    if (status.ready <= atomic_load(&job->starting))
        return MM_DEMAND_NONE;
    return status.lengthy ? MM_DEMAND_LENGTHY : MM_DEMAND_SHORT;
}

static uint64_t claim(struct mm_flow *flow)
{
    return atomic_fetch_add(&job_of(flow)->starting, 1);
}

/* Spares a small mesh a second trip to a worker. Without the memory, it goes the way of large ones.
 */
static void make_if_small(struct mm_job *job)
{
    struct mm_budget *budget = &job->server->budget;
    const struct mm_output *output = &job->mesh.output;
    if (output->size > MM_SMALL_REPLY || !mm_budget_take(budget, (size_t)output->size))
        return;
    if (mm_pages_resize(&job->small, (size_t)output->size))
        mm_output_read(output, 0, job->small.size, job->small.bytes);
    else
        mm_budget_give(budget, (size_t)output->size);
}

static void run_slice(struct mm_flow *flow, uint64_t slice, bool lengthy)
{
    struct mm_job *job = job_of(flow);
    struct mm_work *work = &job->mesh.work;
    struct mm_error ignored;
    (void)slice;
    atomic_fetch_sub(&job->starting, 1);
    mm_work_run_slice(work, lengthy);
    if (mm_work_status(work).ended && mm_work_result(work, &ignored) &&
        !atomic_exchange(&job->small_claimed, true))
        make_if_small(job);
}

static void prepare(struct mm_job *job, size_t reservation)
{
    struct mm_server *server = job->server;
    struct mm_memory *memory = &job->mesh.work.memory;
    job->state = MM_JOB_PREPARING;
    job->has_mesh = true;
    if (mm_mesh_start(&job->mesh, job->order->request, &server->budget, server->options->max_output,
                      &job->error) &&
        mm_memory_reserve(memory, reservation - MM_MIN(reservation, memory->held), &job->error))
        mm_scheduler_wake(&server->scheduler, &job->flow);
    else
        fail_or_starve(job);
}

static struct mm_job *new_job(struct mm_jobs *jobs, struct mm_order *order, struct mm_key key,
                              struct mm_error *err)
{
    static const struct mm_flow_class class = {demand, claim, run_slice, finish_slice};
    if (jobs->joinable.count >= MOST_JOBS) {
        mm_error_set(err, MM_ERR_BUSY, NULL, "%d meshes are waiting to be made; try again",
                     MOST_JOBS);
        return NULL;
    }
    struct mm_job *job = malloc(sizeof *job);
    if (!job) {
        mm_error_set(err, MM_ERR_OUT_OF_MEMORY, NULL, "the system has no memory for another job");
        return NULL;
    }
    *job = (struct mm_job){
        .server = jobs->server, .order = order, .flow.class = &class, .joinable = true};
    mm_order_retain(order);
    mm_list_init(&job->exchanges);
    mm_list_append(&jobs->all, &job->link);
    mm_table_insert(&jobs->joinable, &job->node, key);
    jobs->count++;
    prepare(job, 0);
    return job;
}

bool mm_job_join(struct mm_jobs *jobs, struct mm_exchange *exchange)
{
    struct mm_delivery *delivery = &exchange->delivery;
    const struct mm_request *request = delivery->order->request;
    struct mm_key key = {.bytes = request->key, .length = request->key_length};
    struct mm_node *running = mm_table_find(&jobs->joinable, key);
    delivery->collapsed = running != NULL;
    delivery->job = running ? MM_OWNER(running, struct mm_job, node)
                            : new_job(jobs, delivery->order, key, &exchange->error);
    if (delivery->job)
        mm_list_append(&delivery->job->exchanges, &delivery->link);
    return delivery->job != NULL;
}

void mm_job_leave(struct mm_exchange *exchange, bool satisfied)
{
    struct mm_job *job = exchange->delivery.job;
    mm_list_remove(&exchange->delivery.link);
    if (mm_list_empty(&job->exchanges) && !(satisfied && job->state == MM_JOB_FILLING))
        cancel(job);
    free_if_unused(job);
}

void mm_job_hold(struct mm_job *job)
{
    job->holds++;
}

void mm_job_let_go(struct mm_job *job)
{
    job->holds--;
    free_if_unused(job);
}

static bool past_timeout(const struct mm_job *job, uint64_t nanoseconds)
{
    return (double)nanoseconds > job->server->options->job_timeout * (double)MM_SECOND;
}

bool mm_job_overran(const struct mm_job *job, const struct mm_stream *stream)
{
    return past_timeout(job, mm_flow_time_worked(&job->flow) + mm_flow_time_worked(&stream->flow));
}

static void retry_if_it_fits(struct mm_job *job)
{
    struct mm_budget *budget = &job->server->budget;
    size_t available = budget->limit - atomic_load(&budget->used);
    /* What it lacked is only a lower bound: twice that keeps the restarts few. */
    if (job->wanted <= available)
        prepare(job, MM_MIN(2 * job->wanted, available));
    else if (past_timeout(job, mm_clock_now() - job->starved_since))
        fail(job);
}

void mm_jobs_tick(struct mm_jobs *jobs)
{
    MM_EACH_LINK (link, &jobs->all) {
        struct mm_job *job = MM_OWNER(link, struct mm_job, link);
        if (job->state == MM_JOB_STARVED) {
            retry_if_it_fits(job);
        } else if (is_unfinished(job) && mm_job_overran(job, &job->fill)) {
            mm_error_set(
                &job->error, MM_ERR_TIME_LIMIT, NULL,
                "this mesh needs more than %s seconds of work, which is the limit (--job-timeout)",
                mm_number_text(jobs->server->options->job_timeout).text);
            fail(job);
        }
        free_if_unused(job);
    }
}

void mm_jobs_cancel_all(struct mm_jobs *jobs)
{
    MM_EACH_LINK (link, &jobs->all) {
        struct mm_job *job = MM_OWNER(link, struct mm_job, link);
        cancel(job);
        free_if_unused(job);
    }
}

bool mm_jobs_init(struct mm_jobs *jobs, struct mm_server *server)
{
    *jobs = (struct mm_jobs){.server = server};
    mm_list_init(&jobs->all);
    return mm_table_init(&jobs->joinable);
}

void mm_jobs_release(struct mm_jobs *jobs)
{
    MM_ASSERT(jobs->count == 0);
    mm_table_release(&jobs->joinable);
}
