/* Times one thread making a request's bytes in a warm buffer, or memset on as many bytes.
 * Prints the median in seconds. */
#include "base/clock.h"
#include "support/made.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES = 5 };

static struct made *prepare(const char *request)
{
    struct mm_error err;
    struct made *made = try_make(request, &err);
    if (!made) {
        fprintf(stderr, "bench-fill: %s: %s\n", request, err.detail);
        exit(EXIT_FAILURE);
    }
    return made;
}

/* The whole job: reading the request and preparing the source count too. */
static void fill(const char *request, void *buffer, size_t size)
{
    struct made *made = prepare(request);
    mm_output_read(&made->mesh.output, 0, size, buffer);
    made_free(made);
}

static uint64_t time_pass(bool generate, const char *request, void *buffer, size_t size)
{
    uint64_t start = mm_clock_now();
    if (generate)
        fill(request, buffer, size);
    else
        memset(buffer, 1, size);
    __asm__ volatile("" : : "r"(buffer) : "memory"); /* the stores must happen */
    return mm_clock_now() - start;
}

static int by_time(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

int main(int argc, char **argv)
{
    bool generate = argc == 3 && strcmp(argv[1], "fill") == 0;
    if (!generate && (argc != 3 || strcmp(argv[1], "memset") != 0)) {
        fputs("usage: bench-fill fill|memset REQUEST\n"
              "REQUEST is a JSON object, or what follows /v1/mesh/ in a URL.\n",
              stderr);
        return 2;
    }
    struct made *sized = prepare(argv[2]);
    size_t size = (size_t)sized->mesh.output.size;
    struct mm_error err;
    void *buffer = mm_alloc(&sized->memory, size, 1, &err);
    if (!buffer) {
        fprintf(stderr, "bench-fill: %s\n", err.detail);
        return EXIT_FAILURE;
    }
    time_pass(generate, argv[2], buffer, size); /* takes the page faults */
    uint64_t times[PASSES];
    for (size_t i = 0; i < PASSES; i++)
        times[i] = time_pass(generate, argv[2], buffer, size);
    qsort(times, PASSES, sizeof *times, by_time);
    uint64_t median = times[PASSES / 2];
    printf("%.9f\n", (double)median / (double)MM_SECOND);
    made_free(sized);
    return EXIT_SUCCESS;
}
