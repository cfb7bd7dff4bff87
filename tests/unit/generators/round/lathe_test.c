#include "unit/generators/prepared.h"

#include "support/made.h"
#include "support/unit.h"

TEST(a_profile_gives_the_same_mesh_in_either_direction)
{
    struct arrays up = checked_mesh("lathe.bin?profile=[[0,0],[2,0],[1,1],[1,1],[1,3]]");
    struct arrays down = checked_mesh("lathe.bin?profile=[[1,3],[1,1],[2,0],[0,0]]");
    ck_assert_uint_eq(up.vertex_count, down.vertex_count);
    for (uint32_t i = 0; i < up.vertex_count; i++)
        REQUIRE(vertices_match(&up.vertices[i], &down.vertices[i], EVERY_ATTRIBUTE), "at %u", i);
    EXPECT_FLOATS(up.vertices[0].normal, 0, -1, 0);
    arrays_free(&up);
    arrays_free(&down);
}

TEST(smooth_angle_splits_creases_and_v_follows_length)
{
    const char *bent = "lathe.bin?resolution=4&profile=[[1,0],[4,0],[4,1]]";
    struct arrays creased = checked_mesh("%s&smooth_angle=89", bent);
    ck_assert_uint_eq(creased.vertex_count, 20);
    EXPECT_FLOATS(creased.vertices[5].normal, 0, -1, 0);
    EXPECT_FLOATS(creased.vertices[10].normal, 0, 0, -1);
    EXPECT_FLOATS(creased.vertices[10].uv, 0, 0.25F);
    struct arrays smooth = checked_mesh("%s&smooth_angle=90", bent);
    ck_assert_uint_eq(smooth.vertex_count, 15);
    EXPECT_FLOATS(smooth.vertices[5].normal, 0, -(float)M_SQRT1_2, -(float)M_SQRT1_2);
    arrays_free(&creased);
    arrays_free(&smooth);
}

TEST(bad_profiles_are_refused_with_the_place)
{
    const enum mm_code code = MM_ERR_INVALID_VALUE;
    expect_refusal("lathe.bin?profile=[[1,0],[-1,1]]", code, "/profile/1/0", "0 or more");
    expect_refusal("lathe.bin?profile=[[1,0],[1,0]]", code, "/profile", "no surface");
    expect_refusal("lathe.bin?profile=[[0,0],[0,1]]", code, "/profile", "no surface");
    expect_refusal("lathe.bin?profile=[[1,0],[3,2],[3,0],[1,2]]", code, "/profile", "at [2, 1]");
    expect_refusal("lathe.bin?profile=[[1,0],[1,2],[1,1]]", code, "/profile", "at [1, 1]");
    expect_refusal("lathe.bin?profile=[[1,0],[1,2],[1,0]]", code, "/profile", "touch itself");
    expect_refusal("lathe.bin?profile=[[1,0],[1,1e-7]]", MM_ERR_PRECISION, "/profile/1", "before");
}
