/* Times one thread making a request's bytes in a warm buffer through the public library, or memset
 * on as many bytes. Prints the median in seconds. */
#include "base/clock.h"
#include "meshmill/meshmill.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES = 5 };

static void exit_on(const meshmill_error *error)
{
    if (!error)
        return;
    fprintf(stderr, "bench-fill: %s\n", meshmill_error_detail(error));
    exit(EXIT_FAILURE);
}

static meshmill_mesh *prepare(const char *request)
{
    meshmill_error *error;
    meshmill_mesh *mesh = *request == '{'
                              ? meshmill_mesh_from_json(request, MESHMILL_TERMINATED, NULL, &error)
                              : meshmill_mesh_from_url(request, MESHMILL_TERMINATED, NULL, &error);
    exit_on(error);
    return mesh;
}

/* The whole job: reading the request and preparing the source count too. */
static void fill(const char *request, void *buffer, size_t size)
{
    meshmill_mesh *mesh = prepare(request);
    meshmill_error *error;
    meshmill_mesh_read(mesh, 0, size, buffer, &error);
    exit_on(error);
    meshmill_mesh_free(mesh);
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
    meshmill_mesh *sized = prepare(argv[2]);
    size_t size = (size_t)meshmill_mesh_size(sized);
    meshmill_mesh_free(sized);
    void *buffer = malloc(size);
    if (!buffer) {
        perror("bench-fill");
        return EXIT_FAILURE;
    }
    time_pass(generate, argv[2], buffer, size); /* takes the page faults */
    uint64_t times[PASSES];
    for (size_t i = 0; i < PASSES; i++)
        times[i] = time_pass(generate, argv[2], buffer, size);
    qsort(times, PASSES, sizeof *times, by_time);
    uint64_t median = times[PASSES / 2];
    printf("%.9f\n", (double)median / (double)MM_SECOND);
    free(buffer);
    return EXIT_SUCCESS;
}
