#include "support/made.h"
#include "support/unit.h"
#include "unit/formats/sample.h"

TEST(json_is_the_descriptor_with_the_request_and_data)
{
    struct sample *bin = sample_make(sample_new(3, 4), "bin?layout=compact&space=unity");
    struct sample *json = sample_make(sample_new(3, 4), "json?layout=compact&space=unity");
    json_t *descriptor = parse_json(bin->bytes + 16, word_at(bin->bytes + 8));
    json_t *root = parse_json(json->bytes, json->output.size);
    ck_assert_str_eq(json->output.media_type, "application/json");
    expect_json(root, "request/size", "[1,1,1]");
    expect_json(root, "request/space", "'unity'");
    expect_json(root, "data", "{'fans':3}");
    json_object_del(root, "request");
    json_object_del(root, "data");
    ck_assert(json_equal(root, descriptor));
    json_decref(root);
    json_decref(descriptor);
    sample_free(json);
    sample_free(bin);
}

TEST(without_the_descriptor_it_is_the_request_and_data)
{
    struct sample *sample = sample_make(sample_new(0, 3), "json?descriptor=false");
    json_t *root = parse_json(sample->bytes, sample->output.size);
    ck_assert_uint_eq(json_object_size(root), 2);
    expect_json(root, "request/generator", "'box'");
    expect_json(root, "data", "{'fans':0}");
    json_decref(root);
    sample_free(sample);
}

TEST(a_mesh_over_the_limit_can_still_be_described)
{
    expect_refusal("plane.bin?resolution=16384", MM_ERR_OUTPUT_TOO_LARGE, "", "--max-output");
    struct made *made = make("plane.json?resolution=16384");
    json_t *root = parse_json(made_bytes(made), made->mesh.output.size);
    expect_json(root, "index_buffer", "{'offset':12886474800,'size':6442450944,'format':'uint32'}");
    expect_json(root, "data", "{}");
    json_decref(root);
    made_free(made);
}
