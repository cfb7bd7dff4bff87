/* A flow that runs the stages of an mm_work. */
#ifndef MM_SERVER_PREPARATION_H
#define MM_SERVER_PREPARATION_H

#include "base/work.h"
#include "server/scheduler.h"

/* Set the public fields, and zero the rest, before mm_preparation_start(). */
struct mm_preparation {
    struct mm_scheduler *scheduler;
    struct mm_work *work;
    /* On the worker that finished the work, if it succeeded. May be NULL. */
    void (*succeeded)(struct mm_preparation *preparation);
    /* On the loop, once nothing runs and nothing will. May free the preparation, or be NULL. */
    void (*ended)(struct mm_preparation *preparation);

    /* Private. */
    struct mm_flow flow;
    atomic_size_t starting; /* slices handed out that have not yet claimed a task */
    atomic_bool announced;
};

/* May be called again after the end, with the work described anew. */
void mm_preparation_start(struct mm_preparation *preparation);

/* `ended` is still called if a slice is running, and not otherwise. */
void mm_preparation_cancel(struct mm_preparation *preparation);

bool mm_preparation_idle(const struct mm_preparation *preparation);

#endif
