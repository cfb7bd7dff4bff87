#include "base/size.h"
#include "pipeline/mesh.h"
#include "support/unit.h"

#include <string.h>

static const struct {
    const char *url;
    bool quick;
} requests[] = {
    {"plane.glb?resolution=128", true},
    {"box.bin", true},
    {"uv_sphere.glb?resolution=16", true},
    {"cylinder.glb", true},
    {"cone.glb", true},
    {"capsule.glb", true},
    {"torus.glb", true},
    {"disc.glb", true},
    {"plane.glb?resolution=128,129", false},
    {"box.glb?resolution=1,1,255", false},
    {"uv_sphere.glb?resolution=43", false},
    {"box.png", false},
    {"box.obj", false},
    {"box.glb?compression=meshopt", false},
    {"box.glb?ops=[{\"op\":\"fracture\"}]", false},
    {"terrain.glb?resolution=1", false},
};

TEST_EACH(only_plain_shapes_of_few_cells_are_quick, (int)MM_COUNT_OF(requests))
{
    struct mm_memory memory;
    struct mm_error err;
    mm_memory_init(&memory, NULL);
    const char *url = requests[_i].url;
    const struct mm_request *request = mm_request_from_url(url, strlen(url), &memory, &err);
    REQUIRE(request, "%s: %s", url, err.detail);
    ck_assert_msg(mm_mesh_is_quick(request) == requests[_i].quick, "%s", url);
    mm_memory_release(&memory);
}
