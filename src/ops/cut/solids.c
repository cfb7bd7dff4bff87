#include "ops/cut/solids.h"

#include "base/size.h"

static uint32_t find_root(uint32_t *links, uint32_t point)
{
    while (links[point] != point)
        point = links[point] = links[links[point]];
    return point;
}

/* Links each point straight to the first of those that it is connected to. */
static void connect_points(uint32_t *links, const struct mm_body *body)
{
    for (uint32_t i = 0; i < body->points.count; i++)
        links[i] = i;
    for (size_t i = 0; i < body->triangles.count; i++) {
        uint32_t a = find_root(links, mm_point_of(body, i, 0));
        uint32_t b = find_root(links, mm_point_of(body, i, 1));
        uint32_t c = find_root(links, mm_point_of(body, i, 2));
        links[a] = links[b] = links[c] = MM_MIN(a, MM_MIN(b, c));
    }
    for (size_t i = 0; i < body->points.count; i++)
        links[i] = links[links[i]];
}

static bool list_shells(struct mm_solids *solids, const struct mm_body *body,
                        struct mm_memory *memory, struct mm_error *err)
{
    const uint32_t *links = solids->links.at;
    uint32_t *numbers = solids->numbers.at;
    memset(numbers, 0xFF, body->points.count * sizeof *numbers);
    solids->shells.count = 0;
    for (size_t i = 0; i < body->triangles.count; i++) {
        uint32_t *number = &numbers[links[mm_point_of(body, i, 0)]];
        if (*number == MM_NONE) {
            *number = (uint32_t)solids->shells.count;
            if (!MM_APPEND(memory, solids->shells, err,
                           (struct mm_shell){.owner = *number, .next = MM_NONE}))
                return false;
        }
        solids->shells.at[*number].end++;
    }
    struct mm_shell *shells = solids->shells.at;
    for (size_t i = 0, first = 0; i < solids->shells.count; i++) {
        shells[i].first = first;
        first += shells[i].end;
        shells[i].end = shells[i].first;
    }
    for (uint32_t i = 0; i < body->triangles.count; i++)
        solids->order.at[shells[numbers[links[mm_point_of(body, i, 0)]]].end++] = i;
    return true;
}

static void measure_shell(struct mm_shell *shell, const uint32_t *order, const struct mm_body *body)
{
    struct mm_mass mass = {.base = mm_vec3_of(mm_place_of(body, order[shell->first], 0))};
    for (size_t i = shell->first; i < shell->end; i++) {
        mm_mass_add(&mass, mm_place_of(body, order[i], 0), mm_place_of(body, order[i], 1),
                    mm_place_of(body, order[i], 2));
        if (!body->closed)
            shell->rim += mm_rim_checksum(body, order[i]);
    }
    shell->mass = mass;
    shell->closed = shell->rim == 0;
    shell->capped =
        body->corners.at[body->triangles.at[order[shell->end - 1]].corners[0]].part == MM_INSIDE;
}

static void find_bounds(struct mm_solids *solids, const struct mm_body *body)
{
    for (size_t i = 0; i < solids->shells.count; i++)
        solids->shells.at[i].bounds = MM_NO_BOUNDS;
    for (size_t i = 0; i < body->points.count; i++) {
        uint32_t number = solids->numbers.at[solids->links.at[i]];
        if (number != MM_NONE)
            mm_bounds_add(&solids->shells.at[number].bounds, body->points.at[i].at);
    }
}

static bool bounds_hold(const struct mm_bounds *outer, const struct mm_bounds *inner)
{
    for (int axis = 0; axis < 3; axis++)
        if (inner->min[axis] < outer->min[axis] || inner->max[axis] > outer->max[axis])
            return false;
    return true;
}

static bool could_hold(const struct mm_shell *shell, const struct mm_shell *cavity)
{
    return shell->closed && shell->owner != MM_NONE &&
           shell->mass.six_volumes > -cavity->mass.six_volumes &&
           bounds_hold(&shell->bounds, &cavity->bounds);
}

static bool surrounds(const struct mm_solids *solids, const struct mm_body *body,
                      const struct mm_shell *shell, const float point[3])
{
    int winding = 0;
    for (size_t i = shell->first; i < shell->end; i++) {
        uint32_t triangle = solids->order.at[i];
        bool ahead = false;
        int crossing =
            mm_line_crossing(point, mm_place_of(body, triangle, 0), mm_place_of(body, triangle, 1),
                             mm_place_of(body, triangle, 2), &ahead);
        winding += ahead ? crossing : 0;
    }
    return winding > 0;
}

/* The smallest solid around a cavity, or MM_NONE. Bounds mostly leave only one to choose. */
static uint32_t find_holder(const struct mm_solids *solids, const struct mm_body *body,
                            const struct mm_shell *cavity)
{
    const struct mm_shell *shells = solids->shells.at;
    uint32_t candidates = 0, best = MM_NONE;
    for (uint32_t i = 0; i < solids->shells.count; i++) {
        if (could_hold(&shells[i], cavity)) {
            candidates++;
            best = i;
        }
    }
    if (candidates < 2)
        return best;
    const float *point = mm_place_of(body, solids->order.at[cavity->first], 0);
    best = MM_NONE;
    for (uint32_t i = 0; i < solids->shells.count; i++)
        if (could_hold(&shells[i], cavity) &&
            (best == MM_NONE || shells[i].mass.six_volumes < shells[best].mass.six_volumes) &&
            surrounds(solids, body, &shells[i], point))
            best = i;
    return best;
}

/* A closed shell may have no thickness. If a cut made it, it is a shaving of rounding errors;
 * otherwise it is a sheet with two sides, which counts as open. */
static void judge_flat(struct mm_shell *shell, double tolerance)
{
    if (!shell->closed || fabs(shell->mass.six_volumes) > shell->mass.two_areas * tolerance / 8)
        return;
    double strip = tolerance * tolerance * 16 / MM_FLOAT32_NOISE;
    if (shell->capped || shell->mass.two_areas < strip)
        shell->owner = MM_NONE;
    shell->closed = false;
}

static bool choose_owners(const struct mm_bench *bench, struct mm_solids *solids,
                          const struct mm_body *body, struct mm_error *err)
{
    struct mm_shell *shells = solids->shells.at;
    uint32_t open = MM_NONE;
    for (uint32_t i = 0; i < solids->shells.count; i++) {
        judge_flat(&shells[i], bench->tolerance);
        if (shells[i].closed || shells[i].owner == MM_NONE)
            continue;
        open = MM_MIN(open, i);
        shells[i].owner = open;
    }
    bool bounded = false;
    for (uint32_t i = 0; i < solids->shells.count; i++) {
        if (!shells[i].closed || shells[i].mass.six_volumes > 0)
            continue;
        if (!mm_work_wanted(bench->work, err))
            return false;
        if (!bounded)
            find_bounds(solids, body);
        bounded = true;
        uint32_t holder = find_holder(solids, body, &shells[i]);
        if (holder != MM_NONE || open != MM_NONE)
            shells[i].owner = holder != MM_NONE ? holder : open;
    }
    return true;
}

bool mm_find_solids(const struct mm_bench *bench, struct mm_solids *solids,
                    const struct mm_body *body, struct mm_error *err)
{
    struct mm_memory *memory = &bench->work->memory;
    if (!MM_RESIZE(memory, solids->links, body->points.count, err) ||
        !MM_RESIZE(memory, solids->numbers, body->points.count, err) ||
        !MM_RESIZE(memory, solids->order, body->triangles.count, err))
        return false;
    connect_points(solids->links.at, body);
    if (!list_shells(solids, body, memory, err))
        return false;
    struct mm_shell *shells = solids->shells.at;
    for (size_t i = 0; i < solids->shells.count; i++)
        measure_shell(&shells[i], solids->order.at, body);
    if (!choose_owners(bench, solids, body, err))
        return false;
    for (uint32_t i = (uint32_t)solids->shells.count; i-- > 0;) {
        if (shells[i].owner == i || shells[i].owner == MM_NONE)
            continue;
        struct mm_shell *owner = &shells[shells[i].owner];
        mm_mass_join(&owner->mass, &shells[i].mass);
        owner->capped |= shells[i].capped;
        shells[i].next = owner->next;
        owner->next = i;
    }
    return true;
}

void mm_solids_release(struct mm_solids *solids, struct mm_memory *memory)
{
    mm_free(memory, solids->shells.at);
    mm_free(memory, solids->order.at);
    mm_free(memory, solids->links.at);
    mm_free(memory, solids->numbers.at);
}
