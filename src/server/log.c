#include "server/log.h"

#include "base/clock.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_SIZE_BYTES = 1 << 20 };

/* All that the thread touches. It is on the heap because a stuck thread outlives the server. */
struct mm_log_writer {
    struct mm_log_page page;
    atomic_bool busy;
    sem_t handed;
    pthread_t thread;
    char room[2][PAGE_SIZE_BYTES];
};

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
    struct mm_log_writer *writer = state;
    for (;;) {
        if (sem_wait(&writer->handed) != 0)
            continue;
        if (!writer->page.length)
            return NULL;
        write_page(&writer->page);
        atomic_store(&writer->busy, false);
    }
}

bool mm_log_start(struct mm_log *log, struct mm_error *err)
{
    struct mm_log_writer *writer = calloc(1, sizeof *writer);
    if (writer) {
        writer->page.bytes = writer->room[0];
        if (sem_init(&writer->handed, 0, 0) == 0 &&
            pthread_create(&writer->thread, NULL, write_pages, writer) == 0) {
            *log = (struct mm_log){.next.bytes = writer->room[1], .writer = writer};
            return true;
        }
    }
    free(writer);
    return mm_fail(err, MM_ERR_SYSTEM, NULL, "cannot start the log's thread");
}

static void hand_over(struct mm_log *log)
{
    struct mm_log_writer *writer = log->writer;
    struct mm_log_page written = {writer->page.bytes, 0};
    writer->page = log->next;
    log->next = written;
    atomic_store(&writer->busy, true);
    sem_post(&writer->handed);
}

bool mm_log_flush(struct mm_log *log)
{
    if (log->next.length && !atomic_load(&log->writer->busy))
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
    struct mm_log_writer *writer = log->writer;
    if (!writer)
        return;
    uint64_t deadline = mm_clock_now() + MM_SECOND;
    while (!mm_log_flush(log) || atomic_load(&writer->busy)) {
        if (mm_clock_now() > deadline) {
            pthread_detach(writer->thread); /* stuck in a write: it ends with the process */
            return;
        }
        poll(NULL, 0, 1);
    }
    hand_over(log);
    pthread_join(writer->thread, NULL);
    sem_destroy(&writer->handed);
    free(writer);
}
