#include "server/delivery.h"

#include "server/mesh_reply.h"
#include "server/ring.h"
#include "server/server.h"

#include <string.h>

/* Reading more on the loop would hold up hits and health checks. */
enum { LARGEST_BODY_ON_LOOP = 16 << 10 };

static bool open_order(struct mm_exchange *exchange)
{
    struct mm_delivery *delivery = &exchange->delivery;
    if (!delivery->order)
        delivery->order = mm_order_new(exchange->server, &exchange->error);
    return delivery->order != NULL;
}

void mm_delivery_receive(struct mm_exchange *exchange, const char *piece, size_t size)
{
    if (!open_order(exchange))
        return;
    struct mm_order *order = exchange->delivery.order;
    mm_text_append(&order->body, piece, size);
    if (order->body.failed)
        exchange->error = order->error;
}

/* The request as the client spelt it. */
static struct mm_key spelling_of(const struct mm_exchange *exchange)
{
    const struct mm_order *order = exchange->delivery.order;
    if (exchange->method != MM_POST)
        return (struct mm_key){exchange->tail, strlen(exchange->tail), MM_NAME_URL};
    if (!order || !order->body.data)
        return (struct mm_key){"", 0, MM_NAME_BODY};
    return (struct mm_key){order->body.data, order->body.length, MM_NAME_BODY};
}

static bool await(struct mm_exchange *exchange)
{
    mm_exchange_suspend(exchange, MM_WAIT_WORK);
    return true;
}

static bool answer_from_job(struct mm_exchange *exchange)
{
    const struct mm_job *job = exchange->delivery.job;
    if (job->state == MM_JOB_PREPARING || job->state == MM_JOB_STARVED)
        return await(exchange);
    if (job->state != MM_JOB_FAILED)
        return mm_mesh_reply_from_job(exchange);
    exchange->error = job->error;
    return mm_reply_problem(exchange);
}

static bool answer_read_order(struct mm_exchange *exchange)
{
    struct mm_server *server = exchange->server;
    struct mm_delivery *delivery = &exchange->delivery;
    const struct mm_request *request = delivery->order->request;
    if (!request) {
        exchange->error = delivery->order->error;
        return mm_reply_problem(exchange);
    }
    delivery->entry = mm_cache_find(
        &server->cache, (struct mm_key){request->key, request->key_length, MM_NAME_CANONICAL});
    if (delivery->entry) {
        struct mm_key spelling = spelling_of(exchange);
        if (spelling.length)
            mm_cache_alias(&server->cache, delivery->entry, spelling);
        return mm_mesh_reply_from_cache(exchange);
    }
    /* "*" asks whether the mesh exists, which only preparing it can tell. */
    if (exchange->headers.if_none_match && !strchr(exchange->headers.if_none_match, '*')) {
        struct mm_label label = mm_label_of(request, NULL);
        if (mm_client_has(exchange, &label))
            return mm_mesh_reply_unmade(exchange, &label);
    }
    return mm_job_join(&server->jobs, exchange) ? answer_from_job(exchange)
                                                : mm_reply_problem(exchange);
}

static bool answer_new_order(struct mm_exchange *exchange)
{
    struct mm_delivery *delivery = &exchange->delivery;
    if (exchange->method == MM_POST && exchange->tail[0] && exchange->tail[1]) {
        mm_error_set(&exchange->error, MM_ERR_MALFORMED, NULL,
                     "POST /v1/mesh takes no query: put those keys in the body, or use GET "
                     "/v1/mesh/{generator}.{format}");
        return mm_reply_problem(exchange);
    }
    struct mm_key text = spelling_of(exchange);
    delivery->entry = mm_cache_find(&exchange->server->cache, text);
    if (delivery->entry)
        return mm_mesh_reply_from_cache(exchange);
    if (!open_order(exchange))
        return mm_reply_problem(exchange);
    struct mm_order *order = delivery->order;
    if (text.kind == MM_NAME_URL) {
        order->request =
            mm_request_from_url(text.bytes, text.length, &order->memory, &order->error);
    } else if (text.length <= LARGEST_BODY_ON_LOOP) {
        order->request =
            mm_request_from_json(text.bytes, text.length, &order->memory, &order->error);
    } else {
        mm_order_read_on_worker(order, exchange);
        return await(exchange);
    }
    return answer_read_order(exchange);
}

bool mm_delivery_answer(struct mm_exchange *exchange)
{
    const struct mm_order *order = exchange->delivery.order;
    if (exchange->delivery.job)
        return answer_from_job(exchange);
    if (order && mm_order_is_being_read(order))
        return await(exchange);
    if (order && (order->request || order->error.code != MM_OK))
        return answer_read_order(exchange);
    return answer_new_order(exchange);
}

void mm_delivery_end(struct mm_exchange *exchange, bool completed)
{
    struct mm_delivery *delivery = &exchange->delivery;
    if (delivery->entry)
        mm_cache_unpin(&exchange->server->cache, delivery->entry);
    if (delivery->ring)
        mm_ring_close(delivery->ring);
    if (delivery->job)
        mm_job_leave(exchange, completed);
    if (delivery->order)
        mm_order_leave(delivery->order);
}
