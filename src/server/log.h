/* Lines on standard error, written by a thread of their own. If the reader falls behind, lines are
 * dropped and counted: the loop never waits for it. */
#ifndef MM_SERVER_LOG_H
#define MM_SERVER_LOG_H

#include "base/error.h"

#include <stdint.h>

/* Starts as {0}. */
struct mm_log {
    uint64_t dropped;

    /* Private. The loop fills `next` while the thread writes the page before. */
    struct mm_log_page {
        char *bytes;
        size_t length;
    } next;
    struct mm_log_writer *writer;
};

bool mm_log_start(struct mm_log *log, struct mm_error *err);

/* Gives the reader a second to take what is left. May be called after a failed start, or none. */
void mm_log_stop(struct mm_log *log);

/* `line` ends with its newline. */
void mm_log_add(struct mm_log *log, const char *line, size_t length);

/* Hands the lines so far to the thread, if it is free. Returns whether none is left waiting. */
bool mm_log_flush(struct mm_log *log);

#endif
