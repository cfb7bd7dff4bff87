/* Makes each request among the arguments through the library, failing each allocation in turn.
 * Prints how many each has. */
#include "failing_allocator.h"

#include <meshmill/meshmill.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool digest(void *context, const void *bytes, size_t size)
{
    uint64_t *sum = context;
    for (size_t i = 0; i < size; i++)
        *sum = *sum * 31 + ((const unsigned char *)bytes)[i];
    return true;
}

static bool make(const char *request, uint64_t *sum, meshmill_error **error)
{
    meshmill_mesh *mesh = meshmill_mesh_from_json(request, MESHMILL_TERMINATED, NULL, error);
    const char *descriptor = mesh ? meshmill_mesh_descriptor(mesh, error) : NULL;
    bool made = descriptor && digest(sum, descriptor, strlen(descriptor)) &&
                meshmill_mesh_write(mesh, digest, sum, error);
    meshmill_mesh_free(mesh);
    return made;
}

static void require(bool condition, const char *request, int turn, const char *fault)
{
    if (condition)
        return;
    fprintf(stderr, "%s, failing allocation %d: %s\n", request, turn, fault);
    exit(1);
}

static int fail_in_turn(const char *request)
{
    struct allocator_control *control = allocator_control();
    meshmill_error *error;
    uint64_t expected = 0;
    if (!make(request, &expected, &error))
        require(false, request, 0, meshmill_error_detail(error));
    for (int turn = 1;; turn++) {
        uint64_t sum = 0;
        int live = control->live;
        control->countdown = turn;
        bool made = make(request, &sum, &error);
        bool failed_one = atomic_exchange(&control->countdown, 0) <= 0;
        if (made)
            require(sum == expected, request, turn, "wrong bytes");
        else
            require(failed_one && strcmp(meshmill_error_code(error), "out_of_memory") == 0, request,
                    turn, meshmill_error_detail(error));
        meshmill_error_free(error);
        require(control->live == live, request, turn, "a leak");
        if (!failed_one)
            return turn - 1;
    }
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        printf("%d\n", fail_in_turn(arguments[i]));
    return 0;
}
