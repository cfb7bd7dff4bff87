#include "request/json_tree.h"

#include "base/arena.h"
#include "base/json_writer.h"

#include <stdlib.h>
#include <string.h>

void mm_json_tree(struct mm_text *out, const char *key, json_t *json)
{
    if (json_is_object(json)) {
        mm_json_object(out, key);
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
            mm_json_tree(out, json_object_iter_key(at), json_object_iter_value(at));
        mm_json_object_end(out);
    } else if (json_is_array(json)) {
        mm_json_array(out, key);
        for (size_t i = 0; i < json_array_size(json); i++)
            mm_json_tree(out, NULL, json_array_get(json, i));
        mm_json_array_end(out);
    } else if (json_is_string(json)) {
        mm_json_string(out, key, json_string_value(json));
    } else if (json_is_number(json)) {
        mm_json_double(out, key, json_number_value(json));
    } else {
        mm_json_raw(out, key, json_is_null(json) ? "null" : json_is_true(json) ? "true" : "false");
    }
}

struct member {
    const char *key;
    json_t *value;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct member *)a)->key, ((const struct member *)b)->key);
}

void mm_json_sort_keys(json_t *json)
{
    for (size_t i = 0; i < json_array_size(json); i++)
        mm_json_sort_keys(json_array_get(json, i));
    size_t count = json_object_size(json);
    if (!count)
        return;
    struct member *members = mm_arena_alloc(count * sizeof *members), *next = members;
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        *next++ = (struct member){json_object_iter_key(at), json_object_iter_value(at)};
    qsort(members, count, sizeof *members, by_key);
    /* jansson keeps members in the order in which they were added. */
    json_t *sorted = json_object();
    for (size_t i = 0; i < count; i++) {
        mm_json_sort_keys(members[i].value);
        json_object_set_nocheck(sorted, members[i].key, members[i].value);
    }
    json_object_clear(json);
    json_object_update(json, sorted);
}
