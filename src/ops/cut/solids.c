#include "ops/cut/solids.h"

#include "base/order.h"
#include "base/sets.h"
#include "base/size.h"

#include <stdlib.h>

/* Links each point straight to the first of those that it is connected to. */
static void connect_points(uint32_t *links, const struct mm_body *body)
{
    for (uint32_t i = 0; i < body->points.count; i++)
        links[i] = i;
    for (size_t i = 0; i < body->triangles.count; i++) {
        uint32_t a = mm_set_root(links, mm_point_of(body, i, 0));
        uint32_t b = mm_set_root(links, mm_point_of(body, i, 1));
        uint32_t c = mm_set_root(links, mm_point_of(body, i, 2));
        links[a] = links[b] = links[c] = MM_MIN(a, MM_MIN(b, c));
    }
    for (size_t i = 0; i < body->points.count; i++)
        links[i] = links[links[i]];
}

bool mm_has_several_shells(struct mm_solids *solids, const struct mm_body *body, bool *several,
                           struct mm_memory *memory, struct mm_error *err)
{
    if (!MM_RESIZE(memory, solids->links, body->points.count, err))
        return false;
    connect_points(solids->links.at, body);
    *several = false;
    for (size_t i = 0; i < body->points.count; i++)
        *several |= solids->links.at[i] != 0;
    return true;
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
                           (struct mm_shell){.owner = MM_NONE, .next = MM_NONE}))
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
    struct mm_solid_mass mass = {.base = mm_vec3_of(mm_place_of(body, order[shell->first], 0))};
    for (size_t i = shell->first; i < shell->end; i++) {
        mm_mass_add(&mass, mm_place_of(body, order[i], 0), mm_place_of(body, order[i], 1),
                    mm_place_of(body, order[i], 2));
        if (!body->closed)
            shell->rim += mm_rim_checksum(body, order[i]);
    }
    shell->mass = mass;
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

static bool could_hold(const struct mm_shell *shell, const struct mm_shell *inner, double tolerance)
{
    if (shell->kind != MM_SOLID || shell->mass.six_volumes <= fabs(inner->mass.six_volumes))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (inner->bounds.min[axis] < shell->bounds.min[axis] - 2 * tolerance ||
            inner->bounds.max[axis] > shell->bounds.max[axis] + 2 * tolerance)
            return false;
    return true;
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

/* The middle of its largest triangle, which is clear of any cap that the shell touches. */
static void choose_probe(const struct mm_solids *solids, const struct mm_body *body,
                         const struct mm_shell *shell, float probe[3])
{
    double largest = -1;
    for (size_t i = shell->first; i < shell->end; i++) {
        uint32_t triangle = solids->order.at[i];
        double size = mm_vec3_length(mm_body_facet(body, triangle));
        for (int axis = 0; size > largest && axis < 3; axis++)
            probe[axis] =
                (mm_place_of(body, triangle, 0)[axis] + mm_place_of(body, triangle, 1)[axis] +
                 mm_place_of(body, triangle, 2)[axis]) /
                3;
        largest = fmax(largest, size);
    }
}

static bool holds_better(const struct mm_shell *a, const struct mm_shell *b, uint32_t piece)
{
    if ((a->piece == piece) != (b->piece == piece))
        return a->piece == piece;
    return a->mass.six_volumes < b->mass.six_volumes;
}

/* The smallest solid around a shell, of its own piece if there is one; or MM_NONE. */
static uint32_t find_holder(const struct mm_solids *solids, const struct mm_body *body,
                            const struct mm_shell *inner, double tolerance)
{
    const struct mm_shell *shells = solids->shells.at;
    uint32_t candidates = 0, best = MM_NONE;
    for (uint32_t i = 0; i < solids->shells.count; i++) {
        if (could_hold(&shells[i], inner, tolerance)) {
            candidates++;
            best = i;
        }
    }
    /* A cavity is in some solid of its piece, and bounds mostly leave only one. */
    if (!candidates ||
        (candidates == 1 && inner->kind == MM_CAVITY && shells[best].piece == inner->piece))
        return best;
    float probe[3] = {0};
    choose_probe(solids, body, inner, probe);
    best = MM_NONE;
    for (uint32_t i = 0; i < solids->shells.count; i++)
        if (could_hold(&shells[i], inner, tolerance) &&
            (best == MM_NONE || holds_better(&shells[i], &shells[best], inner->piece)) &&
            surrounds(solids, body, &shells[i], probe))
            best = i;
    return best;
}

static double thickness_of(const struct mm_shell *shell)
{
    return fabs(shell->mass.six_volumes) / (1.5 * shell->mass.two_areas);
}

/* Of a shell that is buried in no solid. */
static enum mm_shell_kind kind_of(const struct mm_shell *shell, double tolerance)
{
    if (shell->rim != 0)
        return MM_OPEN;
    if (thickness_of(shell) > tolerance / 32)
        return shell->mass.six_volumes > 0 ? MM_SOLID : MM_CAVITY;
    /* The area of a strip across the whole model, a few tolerances wide. */
    double strip = tolerance * tolerance * 16 / MM_FLOAT32_NOISE;
    return shell->capped || shell->mass.two_areas < strip ? MM_SHAVING : MM_OPEN;
}

/* Two sides with nothing between, as where the halves of an earlier cut meet. */
static bool is_sheet(const struct mm_shell *shell, double tolerance)
{
    return shell->rim == 0 && thickness_of(shell) <= tolerance;
}

static bool find_holders(const struct mm_bench *bench, struct mm_solids *solids,
                         const struct mm_body *body, struct mm_error *err)
{
    bool bounded = false;
    for (size_t i = 0; i < solids->shells.count; i++) {
        struct mm_shell *shell = &solids->shells.at[i];
        bool sheet = is_sheet(shell, bench->tolerance);
        if (shell->kind == MM_SHAVING || (shell->kind != MM_CAVITY && !sheet))
            continue;
        if (!mm_work_wanted(bench->work, err))
            return false;
        if (!bounded)
            find_bounds(solids, body);
        bounded = true;
        uint32_t holder = find_holder(solids, body, shell, bench->tolerance);
        if (!sheet)
            shell->owner = holder;
        else if (holder != MM_NONE && solids->shells.at[holder].piece == shell->piece)
            shell->kind = MM_SHAVING;
    }
    return true;
}

/* A cavity in no solid is one in the open shells, or else a solid that is inside out. */
static void settle_owners(struct mm_solids *solids)
{
    struct mm_shell *shells = solids->shells.at;
    for (uint32_t first = 0, end = 0; first < solids->shells.count; first = end) {
        uint32_t open = MM_NONE;
        for (; end < solids->shells.count && shells[end].piece == shells[first].piece; end++)
            open = shells[end].kind == MM_OPEN ? MM_MIN(open, end) : open;
        for (uint32_t i = first; i < end; i++)
            if (shells[i].kind != MM_SHAVING && shells[i].owner == MM_NONE)
                shells[i].owner = shells[i].kind == MM_SOLID || open == MM_NONE ? i : open;
    }
    for (uint32_t i = (uint32_t)solids->shells.count; i-- > 0;) {
        struct mm_shell *shell = &shells[i];
        if (shell->owner == i || shell->owner == MM_NONE)
            continue;
        struct mm_shell *owner = &shells[shell->owner];
        mm_mass_join(&owner->mass, &shell->mass);
        shell->next = owner->next;
        owner->next = i;
    }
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
    for (size_t i = 0; i < solids->shells.count; i++) {
        struct mm_shell *shell = &solids->shells.at[i];
        measure_shell(shell, solids->order.at, body);
        uint32_t part =
            body->corners.at[body->triangles.at[solids->order.at[shell->first]].corners[0]].part;
        shell->piece = part == MM_INSIDE || body->faces.count ? 0 : bench->model->parts[part].piece;
        shell->kind = kind_of(shell, bench->tolerance);
    }
    if (solids->shells.count > 1 && !find_holders(bench, solids, body, err))
        return false;
    settle_owners(solids);
    return solids->shells.count < 2 || MM_RESIZE(memory, solids->links, body->triangles.count, err);
}

const uint32_t *mm_solid_triangles(struct mm_solids *solids, const struct mm_shell *shell,
                                   size_t *count)
{
    *count = shell->end - shell->first;
    if (shell->next == MM_NONE)
        return solids->order.at + shell->first;
    uint32_t *list = solids->links.at;
    for (*count = 0;; shell = &solids->shells.at[shell->next]) {
        memcpy(list + *count, solids->order.at + shell->first,
               (shell->end - shell->first) * sizeof *list);
        *count += shell->end - shell->first;
        if (shell->next == MM_NONE)
            break;
    }
    qsort(list, *count, sizeof *list, mm_order_uint32);
    return list;
}

void mm_solids_release(struct mm_solids *solids, struct mm_memory *memory)
{
    mm_free(memory, solids->shells.at);
    mm_free(memory, solids->order.at);
    mm_free(memory, solids->links.at);
    mm_free(memory, solids->numbers.at);
}
