/* Makes 64-cell terrain tiles, each a new one, on the server's scheduler. Prints tiles a second. */
#include "base/clock.h"
#include "bench/allocator.h"
#include "bench/uncached.h"
#include "server/scheduler.h"

enum { TILES = 2000, TILES_IN_A_ROW = 50 };

static struct mm_scheduler scheduler;
static uint64_t claimed;

static enum mm_demand demand(struct mm_flow *flow)
{
    (void)flow;
    return claimed < TILES ? MM_DEMAND_SHORT : MM_DEMAND_NONE;
}

static uint64_t claim(struct mm_flow *flow)
{
    (void)flow;
    return claimed++;
}

static void run(struct mm_flow *flow, uint64_t tile, bool lengthy)
{
    (void)flow;
    (void)lengthy;
    char request[128];
    int length = snprintf(request, sizeof request,
                          "{\"generator\":\"terrain\",\"resolution\":64,\"size\":512,"
                          "\"tile\":[%d,%d]}",
                          (int)(tile % TILES_IN_A_ROW), (int)(tile / TILES_IN_A_ROW));
    make_uncached(request, (size_t)length, NULL);
}

static void finish(struct mm_flow *flow, uint64_t tile)
{
    (void)tile;
    mm_scheduler_wake(&scheduler, flow);
}

int main(int argc, char **argv)
{
    long workers = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (workers < 1) {
        fputs("usage: bench-tiles WORKERS\n", stderr);
        return 2;
    }
    tune_allocator();
    uv_loop_t *loop = uv_default_loop();
    if (!mm_scheduler_init(&scheduler, loop, (unsigned)workers))
        return EXIT_FAILURE;
    static const struct mm_flow_class class = {demand, claim, run, finish};
    struct mm_flow flow = {.class = &class};
    uint64_t start = mm_clock_now();
    mm_scheduler_wake(&scheduler, &flow);
    uv_run(loop, UV_RUN_DEFAULT);
    printf("%.1f\n", (double)claimed * (double)MM_SECOND / (double)(mm_clock_now() - start));
    mm_scheduler_release(&scheduler);
    return EXIT_SUCCESS;
}
