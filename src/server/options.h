/* How a server is set up. src/cli/serve.c has the flags and their defaults. */
#ifndef MM_SERVER_OPTIONS_H
#define MM_SERVER_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

struct mm_strings {
    char **items;
    size_t count;
};

struct mm_server_options {
    const char *listen;
    uint64_t workers;
    uint64_t cache_size, max_output, max_memory, max_body; /* bytes */
    uint64_t max_age;                                      /* seconds */
    double job_timeout;                                    /* seconds */
    struct mm_strings cors_origins;                        /* none means pages on this machine */
};

#endif
