#include "support/made.h"

#include "support/unit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct made *try_make(const char *request, struct mm_error *err)
{
    struct made *made = malloc(sizeof *made);
    REQUIRE(made, "out of memory");
    mm_memory_init(&made->memory, NULL);
    const struct mm_request *read =
        request[0] == '{' ? mm_request_from_json(request, strlen(request), &made->memory, err)
                          : mm_request_from_url(request, strlen(request), &made->memory, err);
    if (!read) {
        mm_memory_release(&made->memory);
        free(made);
        return NULL;
    }
    if (mm_mesh_start(&made->mesh, read, NULL, UINT64_C(2) << 30, err) &&
        mm_work_run_all(&made->mesh.work, err))
        return made;
    made_free(made);
    return NULL;
}

struct made *make(const char *format, ...)
{
    char *request;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&request, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0, "out of memory");
    struct mm_error err;
    struct made *made = try_make(request, &err);
    REQUIRE(made, "%.1000s: %s", request, err.detail);
    free(request);
    return made;
}

const void *made_bytes(struct made *made)
{
    struct mm_error err;
    size_t size = (size_t)made->mesh.output.size;
    char *bytes = mm_alloc(&made->memory, size + 1, 1, &err);
    REQUIRE(bytes, "%s", err.detail);
    mm_output_read(&made->mesh.output, 0, size, bytes);
    bytes[size] = '\0';
    return bytes;
}

void made_free(struct made *made)
{
    mm_mesh_release(&made->mesh);
    mm_memory_release(&made->memory);
    free(made);
}

void expect_refusal(const char *request, enum mm_code code, const char *pointer, const char *words)
{
    struct mm_error err;
    REQUIRE(!try_make(request, &err), "%.1000s was accepted", request);
    ck_assert_msg(
        err.code == code && strcmp(err.pointer, pointer) == 0 && strstr(err.detail, words),
        "%.1000s: got %s at \"%s\": %s", request, mm_code_name(err.code), err.pointer, err.detail);
}
