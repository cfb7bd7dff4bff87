#include "ops/cut/fill.h"

#include "base/size.h"

/* In tolerances: how far rounding can push a point across an edge, and the length under which an
 * edge has no direction worth keeping. */
enum { SLIGHT = 4, SHORT = 16 };

/* The edges that may be triangulated in vain before whole loops are thinned instead. */
enum { RETRIES = 64, SPARE_EDGES = 1 << 18 };

struct job {
    struct mm_bench *bench;
    struct mm_filler *filler;
    struct mm_outline *outline;
    struct mm_memory *memory;
    bool closed;
    int64_t patience;
    struct mm_error *err;
};

/* Sends the edge that starts at place `edge` of the rings by way of place `via`. If that is the
 * place after the edge's end, the two edges become one: an ear comes off. */
struct detour {
    uint32_t edge, via;
    double cost;
};

static uint32_t ring_of(const struct mm_outline *outline, uint32_t place)
{
    uint32_t low = 0, high = (uint32_t)outline->ring_ends.count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (outline->ring_ends.at[middle] > place)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static uint32_t place_after(const struct mm_outline *outline, uint32_t place, int steps)
{
    uint32_t ring = ring_of(outline, place), start = mm_ring_start(outline, ring);
    int64_t length = outline->ring_ends.at[ring] - start;
    return start + (uint32_t)((place - start + length + steps) % length);
}

static bool begin_set(const struct job *job)
{
    return MM_APPEND(job->memory, job->filler->waiting_starts, job->err,
                     job->filler->waiting.count);
}

static bool queue_edge(const struct job *job, uint32_t from, uint32_t to)
{
    const uint32_t *spots = job->outline->ring_spots.at;
    return MM_APPEND(job->memory, job->filler->waiting, job->err,
                     (struct mm_edge){spots[from], spots[to]});
}

static bool queue_ring(const struct job *job, uint32_t ring)
{
    uint32_t end = job->outline->ring_ends.at[ring];
    for (uint32_t i = mm_ring_start(job->outline, ring), before = end - 1; i < end; before = i++)
        if (!queue_edge(job, before, i))
            return false;
    return true;
}

/* Queues all rings as one set, but for `left_out`, which may be MM_NONE. */
static bool queue_rings(const struct job *job, uint32_t left_out)
{
    bool queued = begin_set(job);
    for (uint32_t ring = 0; queued && ring < job->outline->ring_ends.count; ring++)
        queued = ring == left_out || queue_ring(job, ring);
    return queued;
}

static bool add_triangle(const struct job *job, uint32_t a, uint32_t b, uint32_t c)
{
    const uint32_t *spots = job->outline->ring_spots.at;
    return MM_APPEND(job->memory, job->filler->triangles, job->err,
                     (struct mm_triangle){{spots[a], spots[b], spots[c]}});
}

/* Adds a triangle, and takes it out of the set queued last. */
static bool carve(const struct job *job, uint32_t a, uint32_t b, uint32_t c)
{
    return add_triangle(job, a, b, c) && queue_edge(job, b, a) && queue_edge(job, c, b) &&
           queue_edge(job, a, c);
}

static bool take_detour(const struct job *job, struct detour detour)
{
    return queue_rings(job, MM_NONE) &&
           carve(job, detour.edge, place_after(job->outline, detour.edge, 1), detour.via);
}

/* The last resort: takes off every other corner, which ends in a few rounds. */
static bool thin_rings(const struct job *job)
{
    bool thinned = queue_rings(job, MM_NONE);
    for (uint32_t ring = 0; ring < job->outline->ring_ends.count; ring++)
        for (uint32_t i = mm_ring_start(job->outline, ring);
             thinned && i + 2 < job->outline->ring_ends.at[ring]; i += 2)
            thinned = carve(job, i, i + 1, i + 2);
    return thinned;
}

static double distance(struct mm_vec2 a, struct mm_vec2 b)
{
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

static void consider(struct detour *best, struct detour other)
{
    if (other.cost < best->cost)
        *best = other;
}

/* Leads one of the edges through an end of the other that lies beside it. Costs that distance. */
static struct detour find_bend(const struct mm_outline *outline, const uint32_t edges[2])
{
    const struct mm_vec2 *points = outline->ring_points.at;
    struct detour best = {.cost = INFINITY};
    for (int i = 0; i < 4; i++) {
        uint32_t edge = edges[i / 2], via = place_after(outline, edges[1 - i / 2], i % 2);
        struct mm_vec2 a = points[edge], b = points[place_after(outline, edge, 1)], p = points[via];
        if ((p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y) > 0 &&
            (p.x - b.x) * (a.x - b.x) + (p.y - b.y) * (a.y - b.y) > 0)
            consider(&best,
                     (struct detour){edge, via, fabs(mm_twice_area(a, b, p)) / distance(a, b)});
    }
    return best;
}

/* The cheapest ear at an end of either edge. With `by_length` it costs its shorter side. Otherwise
 * it costs its area, and much more if it lies outside the outline, where it would show. */
static struct detour find_ear(const struct mm_outline *outline, const uint32_t edges[2],
                              bool by_length)
{
    const struct mm_vec2 *points = outline->ring_points.at;
    struct detour best = {.cost = INFINITY};
    for (int i = 0; i < 4; i++) {
        uint32_t tip = place_after(outline, edges[i / 2], i % 2);
        struct detour ear = {place_after(outline, tip, -1), place_after(outline, tip, 1), 0};
        double area = mm_twice_area(points[ear.edge], points[tip], points[ear.via]);
        double side =
            fmin(distance(points[ear.edge], points[tip]), distance(points[tip], points[ear.via]));
        ear.cost = by_length ? side : fmax(area, -64 * area);
        consider(&best, ear);
    }
    return best;
}

/* Queues each loop with its holes as a set of its own, unless that would change nothing. */
static bool queue_groups(const struct job *job, bool *parted)
{
    const struct mm_outline *outline = job->outline;
    if (!mm_group_loops(job->outline, job->bench->work, job->err))
        return false;
    *parted = false;
    for (uint32_t i = 0; i < outline->loops.count; i++)
        *parted |= outline->loops.at[i].group != outline->loops.at[0].group;
    for (uint32_t i = 0; *parted && i < outline->loops.count; i++) {
        if (outline->loops.at[i].group != i)
            continue;
        if (!begin_set(job))
            return false;
        for (uint32_t ring = i; ring != MM_NONE; ring = outline->loops.at[ring].next)
            if (!queue_ring(job, ring))
                return false;
    }
    return true;
}

/* The gentlest cure first. */
static bool resolve(const struct job *job, const uint32_t edges[2])
{
    double tolerance = job->bench->tolerance;
    if (job->patience >= 0) {
        struct detour stub = find_ear(job->outline, edges, true);
        if (stub.cost <= SHORT * tolerance)
            return take_detour(job, stub);
        struct detour bend = find_bend(job->outline, edges);
        if (bend.cost <= SLIGHT * tolerance)
            return take_detour(job, bend);
    }
    bool parted;
    if (!queue_groups(job, &parted))
        return false;
    if (parted)
        return true;
    return job->patience >= 0 ? take_detour(job, find_ear(job->outline, edges, false))
                              : thin_rings(job);
}

static bool keep_triangles(const struct job *job, bool reversed)
{
    const struct mm_triangulator *made = &job->filler->triangulator;
    for (size_t i = 0; i < made->triangle_count; i++) {
        const uint32_t *corners = made->corners + 3 * i;
        if (!add_triangle(job, corners[0], corners[1 + reversed], corners[2 - reversed]))
            return false;
    }
    return true;
}

/* The triangulator goes by how deeply loops nest, and the body by the way they run. They differ for
 * a solid within a solid, and for one that is inside out. */
static bool accept(const struct job *job)
{
    const struct mm_outline *outline = job->outline;
    uint32_t backwards = 0, culprit = 0;
    for (uint32_t i = 0; i < outline->ring_spots.count; i++) {
        if (!job->filler->triangulator.inside_is_left[i]) {
            backwards++;
            culprit = i;
        }
    }
    if (backwards == outline->ring_spots.count && !job->closed) {
        job->bench->missing_caps += outline->ring_ends.count;
        return true;
    }
    if (!backwards || backwards == outline->ring_spots.count)
        return keep_triangles(job, backwards);
    bool parted;
    if (!queue_groups(job, &parted))
        return false;
    if (parted)
        return true;
    if (job->patience < 0 || outline->ring_ends.count == 1)
        return thin_rings(job);
    uint32_t ring = ring_of(outline, culprit);
    return queue_rings(job, ring) && begin_set(job) && queue_ring(job, ring);
}

static bool fill_edges(struct job *job)
{
    struct mm_outline *outline = job->outline;
    struct mm_triangulator *triangulator = &job->filler->triangulator;
    uint32_t open_chains;
    if (!mm_work_wanted(job->bench->work, job->err) ||
        !mm_trace_loops(outline, &open_chains, job->memory, job->err))
        return false;
    job->bench->missing_caps += open_chains;
    job->patience -= (int64_t)outline->ring_spots.count;
    if (!outline->ring_ends.count)
        return true;
    struct mm_polygon polygon = {outline->ring_points.at, outline->ring_ends.at,
                                 (uint32_t)outline->ring_ends.count};
    struct mm_error refusal;
    if (mm_triangulate(triangulator, &polygon, &refusal))
        return accept(job);
    if (triangulator->conflict.kind != MM_NO_CONFLICT)
        return resolve(job, triangulator->conflict.edges);
    *job->err = refusal;
    return false;
}

bool mm_fill_outline(struct mm_bench *bench, struct mm_filler *filler, bool closed,
                     struct mm_error *err)
{
    struct mm_outline *outline = &filler->outline;
    int64_t patience = RETRIES * (int64_t)outline->edges.count + SPARE_EDGES;
    struct job job = {bench, filler, outline, &bench->work->memory, closed, patience, err};
    filler->triangles.count = 0;
    if (!fill_edges(&job))
        return false;
    while (filler->waiting_starts.count) {
        size_t start = filler->waiting_starts.at[--filler->waiting_starts.count];
        size_t count = filler->waiting.count - start;
        if (!MM_RESIZE(job.memory, outline->edges, count, err))
            return false;
        memcpy(outline->edges.at, filler->waiting.at + start, count * sizeof(struct mm_edge));
        filler->waiting.count = start;
        if (!fill_edges(&job))
            return false;
    }
    return true;
}

void mm_filler_release(struct mm_filler *filler, struct mm_memory *memory)
{
    mm_outline_release(&filler->outline, memory);
    mm_triangulator_release(&filler->triangulator);
    mm_free(memory, filler->triangles.at);
    mm_free(memory, filler->waiting.at);
    mm_free(memory, filler->waiting_starts.at);
}
