#include "unit/request/sample.h"

TEST(offsets_and_strides_default)
{
    const struct mm_request *request =
        read_request("sample.bin?layout=[[{\"name\":\"uv\",\"offset\":32},\"id\","
                     "{\"name\":\"normal\",\"offset\":4}],[\"color\"]]");
    const struct mm_layout_attribute sorted[] = {
        {MM_NORMAL, MM_FLOAT32X3, 4}, {MM_UV, MM_FLOAT32X2, 32}, {MM_ID, MM_UINT32, 40}};
    const struct mm_layout_buffer *buffers = request->layout.buffers;
    ck_assert(request->layout.preset == MM_LAYOUT_CUSTOM && request->layout.buffer_count == 2);
    ck_assert(buffers[0].stride == 44 && buffers[0].attribute_count == 3 && buffers[1].stride == 8);
    ck_assert_mem_eq(buffers[0].attributes, sorted, sizeof sorted);
}

static const struct spelling spellings[] = {
    {"sample.bin?layout=Reality-Kit", "sample.bin?layout=realitykit"},
    {"sample.bin?layout=POSITION", "sample.bin?layout=position"},
    {"sample.bin?layout=[\"position:float32x3\"]", "sample.bin?layout=position"},
    {"sample.bin?layout=Normal:SNORM8x4", "sample.bin?layout=normal:snorm8x4"},
    {"sample.bin?layout=[{\"stride\":16,\"attributes\":[{\"Name\":\"position\"},\"normal:"
     "snorm8x4\"]}]",
     "sample.bin?layout=position,normal:snorm8x4"},
    {"sample.bin?layout=[{\"name\":\"uv\",\"offset\":12},{\"name\":\"position\",\"offset\":0}]",
     "sample.bin?layout=position,uv"},
    {"sample.bin?layout=[{\"attributes\":[\"position\"]},{\"attributes\":[\"uv\"]}]",
     "sample.bin?layout=%5B%5B%22position%22%5D,%5B%22uv%22%5D%5D"},
    {"sample.bin?layout=[{\"attributes\":[\"uv\"],\"stride\":16}]",
     "sample.bin?layout=%7B%22stride%22:16,%22attributes%22:%5B%22uv%22%5D%7D"},
    {"sample.bin?layout={\"name\":\"uv\",\"offset\":4}",
     "sample.bin?layout=%5B%7B%22name%22:%22uv%22,%22offset%22:4%7D%5D"},
    {"sample.bin?layout={\"stride\":32,\"attributes\":[\"position\",{\"name\":\"normal\","
     "\"offset\":16}]}",
     "sample.bin?layout=realitykit"},
    {"sample.bin?layout=position,id:uint32", "sample.bin?layout=position,id"},
    {"sample.glb?layout=position,id:float32", "sample.glb?layout=position,id"},
};

TEST_EACH(layouts_have_one_key, MM_COUNT_OF(spellings))
{
    check_spelling(spellings[_i]);
}

static const struct refusal refusals[] = {
    {"sample.bin?layout=compcat", MM_ERR_UNKNOWN_VALUE, "/layout", "mean \"compact\""},
    {"sample.bin?layout=postion", MM_ERR_UNKNOWN_VALUE, "/layout", "mean \"position\""},
    {"sample.bin?layout=uv,nromal", MM_ERR_UNKNOWN_VALUE, "/layout/1", "mean \"normal\""},
    {"sample.bin?layout=uv,normal:snorm8", MM_ERR_UNKNOWN_VALUE, "/layout/1", "mean \"snorm8x4\""},
    {"sample.bin?layout=uv,", MM_ERR_WRONG_TYPE, "/layout/1", "an attribute such as"},
    {SAMPLE("\"layout\": 3"), MM_ERR_WRONG_TYPE, "/layout", "interleaved"},
    {"sample.bin?layout=[]", MM_ERR_INVALID_LAYOUT, "/layout", "is empty"},
    {"sample.bin?layout=[[\"uv\"],[]]", MM_ERR_INVALID_LAYOUT, "/layout/1", "is empty"},
    {"sample.bin?layout=[[\"uv\"],[\"id\",\"UV\"]]", MM_ERR_INVALID_LAYOUT, "/layout/1/1",
     "repeats uv"},
    {"sample.bin?layout=[[],[],[],[],[],[],[],[],[]]", MM_ERR_INVALID_LAYOUT, "/layout",
     "at most 8 buffers"},
    {"sample.bin?layout=[{\"stride\":16}]", MM_ERR_MISSING_KEY, "/layout/0/attributes",
     "is required"},
    {"sample.bin?layout=[{\"offset\":16}]", MM_ERR_MISSING_KEY, "/layout/0/name", "is required"},
    {"sample.bin?layout=[{\"strid\":8,\"attributes\":[\"uv\"]}]", MM_ERR_UNKNOWN_KEY,
     "/layout/0/strid", "mean \"stride\""},
    {"sample.bin?layout=[{\"stride\":256,\"attributes\":[\"uv\"]}]", MM_ERR_INVALID_LAYOUT,
     "/layout/0/stride", "252"},
    {"sample.bin?layout=[{\"attributes\":[{\"name\":\"uv\",\"offset\":-4}]}]",
     MM_ERR_INVALID_LAYOUT, "/layout/0/attributes/0/offset", "got -4"},
    {"sample.bin?layout=[\"position\",{\"name\":\"uv\",\"offset\":8}]", MM_ERR_INVALID_LAYOUT,
     "/layout", "overlaps"},
    {"sample.glb?Layout=position,uv:float16x2", MM_ERR_INVALID_LAYOUT, "/Layout", "float16"},
    {"sample.gltf?layout=uv", MM_ERR_INVALID_LAYOUT, "/layout", "glTF needs position"},
};

TEST_EACH(bad_layouts_are_refused, MM_COUNT_OF(refusals))
{
    check_refusal(refusals[_i]);
}
