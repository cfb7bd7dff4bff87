#include "server/log.h"

#include "base/clock.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_SIZE_BYTES = 1 << 20 };

/* In whole lines of at most PIPE_BUF, which a pipe keeps apart from other writers' and never cuts.
 */
static void write_page(const struct mm_log_page *page)
{
    for (size_t done = 0; done < page->length;) {
        const char *start = page->bytes + done;
        size_t size = page->length - done;
        const char *end = size > PIPE_BUF ? memrchr(start, '\n', PIPE_BUF) : NULL;
        ssize_t written = write(STDERR_FILENO, start, end ? (size_t)(end + 1 - start) : size);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return;
    }
}

/* An empty page tells it to end. */
static void *write_pages(void *state)
{
    struct mm_log *log = state;
    for (;;) {
        if (sem_wait(&log->handed) != 0)
            continue;
        if (!log->current.length)
            return NULL;
        write_page(&log->current);
        atomic_store(&log->writing, false);
    }
}

bool mm_log_start(struct mm_log *log, struct mm_error *err)
{
    log->next.bytes = malloc(PAGE_SIZE_BYTES);
    log->current.bytes = malloc(PAGE_SIZE_BYTES);
    log->started = log->next.bytes && log->current.bytes && sem_init(&log->handed, 0, 0) == 0 &&
                   pthread_create(&log->thread, NULL, write_pages, log) == 0;
    return log->started || mm_fail(err, MM_ERR_SYSTEM, NULL, "cannot start the log's thread");
}

static void hand_over(struct mm_log *log)
{
    struct mm_log_page written = {log->current.bytes, 0};
    log->current = log->next;
    log->next = written;
    atomic_store(&log->writing, true);
    sem_post(&log->handed);
}

bool mm_log_flush(struct mm_log *log)
{
    if (log->next.length && !atomic_load(&log->writing))
        hand_over(log);
    return !log->next.length;
}

void mm_log_add(struct mm_log *log, const char *line, size_t length)
{
    if (length > PAGE_SIZE_BYTES - log->next.length && !mm_log_flush(log)) {
        log->dropped++;
        return;
    }
    memcpy(log->next.bytes + log->next.length, line, length);
    log->next.length += length;
}

void mm_log_stop(struct mm_log *log)
{
    if (log->started) {
        uint64_t deadline = mm_clock_now() + MM_SECOND;
        bool busy;
        while ((busy = !mm_log_flush(log) || atomic_load(&log->writing)) &&
               mm_clock_now() < deadline)
            poll(NULL, 0, 1);
        if (busy) {
            pthread_detach(
                log->thread); /* stuck in a write: it and its pages end with the process */
            return;
        }
        hand_over(log);
        pthread_join(log->thread, NULL);
        sem_destroy(&log->handed);
    }
    free(log->next.bytes);
    free(log->current.bytes);
}
