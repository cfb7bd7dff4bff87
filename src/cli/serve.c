#include "cli/command.h"
#include "server/cors.h"
#include "server/server.h"

#include "base/size.h"

#include <sched.h>

#define FIELD(name) offsetof(struct mm_server_options, name)
#define ANY_SIZE ((double)(SIZE_MAX >> 14))

enum { MOST_WORKERS = 1023 }; /* libuv's pool takes 1024 threads */

static const struct mm_flag flags[] = {
    {"listen", "ADDRESS", MM_FLAG_TEXT, FIELD(listen), "127.0.0.1:8080",
     .help = "HOST:PORT or unix:PATH. Port 0 picks a free one."},
    {"workers", "N", MM_FLAG_COUNT, FIELD(workers), NULL, 1, MOST_WORKERS,
     "Threads that make meshes. Default: the usable cores."},
    {"cache-size", "SIZE", MM_FLAG_SIZE, FIELD(cache_size), "512M", 0, ANY_SIZE,
     "Memory for finished replies, a quarter of it at most for one. 0 turns the cache off."},
    {"max-output", "SIZE", MM_FLAG_SIZE, FIELD(max_output), "2G", 1, ANY_SIZE,
     "The largest reply."},
    {"max-memory", "SIZE", MM_FLAG_SIZE, FIELD(max_memory), "2G", 64 << 10, ANY_SIZE,
     "All that requests may hold outside the cache."},
    {"max-body", "SIZE", MM_FLAG_SIZE, FIELD(max_body), "4M", 1, ANY_SIZE,
     "The largest request body."},
    {"max-age", "SECONDS", MM_FLAG_COUNT, FIELD(max_age), "3600", 0, INT32_MAX,
     "How long browsers and proxies may keep a mesh."},
    {"job-timeout", "SECONDS", MM_FLAG_SECONDS, FIELD(job_timeout), "60", 0.001, 1e6,
     "The most work on one mesh, not counting waits for the client."},
    {"cors-origin", "ORIGIN", MM_FLAG_TEXTS, FIELD(cors_origins),
     .help = "A site whose pages may call the server, or * for all. Repeatable. Default: pages on "
             "localhost."},
    {0},
};

static uint64_t usable_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (uint64_t)MM_MIN(count, MOST_WORKERS);
}

static bool read_options(char **arguments, struct mm_server_options *options,
                         struct mm_memory *memory, struct mm_error *err)
{
    *options = (struct mm_server_options){.workers = usable_cores()};
    if (!mm_flags_read(flags, arguments, options, memory, err))
        return false;
    if (*arguments)
        return mm_fail(err, MM_ERR_UNKNOWN_VALUE, NULL, "serve takes only flags, got \"%s\"",
                       *arguments);
    for (size_t i = 0; i < options->cors_origins.count; i++) {
        if (!mm_cors_settle_origin(options->cors_origins.items[i], err))
            return false;
    }
    return true;
}

static bool serve(char **arguments, struct mm_error *err)
{
    struct mm_memory memory;
    struct mm_server_options options;
    mm_memory_init(&memory, NULL);
    bool served = read_options(arguments, &options, &memory, err) && mm_server_run(&options, err);
    mm_memory_release(&memory);
    return served;
}

const struct mm_command mm_serve_command = {
    .name = "serve",
    .arguments = "[FLAG...]",
    .summary = "Serve meshes over HTTP until SIGTERM or Ctrl-C.",
    .flags = flags,
    .run = serve,
};
