#include "failing_allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct allocator_control own, *control = &own;

struct allocator_control *allocator_control(void)
{
    return control;
}

__attribute__((constructor)) static void map_control(void)
{
    const char *path = getenv("FAILING_ALLOCATOR");
    if (!path)
        return;
    int file = open(path, O_RDWR);
    void *mapped = mmap(NULL, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(file);
    control = mapped;
}

static bool fails(void)
{
    if (atomic_load(&control->countdown) <= 0 || atomic_fetch_sub(&control->countdown, 1) != 1)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    atomic_fetch_add(&control->live, block != NULL);
    return block;
}

/* The C library's functions, or a sanitizer's. */
static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
} next;

/* All at the first allocation: later, dlsym() may itself have something to free. */
static void find_next(void)
{
    if (next.free)
        return;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.free = dlsym(RTLD_NEXT, "free");
}

void *malloc(size_t size)
{
    find_next();
    return fails() ? NULL : counted(next.malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
    find_next();
    return fails() ? NULL : counted(next.calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
    find_next();
    if (fails())
        return NULL;
    return ptr ? next.realloc(ptr, size) : counted(next.realloc(ptr, size));
}

void free(void *ptr)
{
    if (!ptr)
        return;
    find_next();
    atomic_fetch_sub(&control->live, 1);
    next.free(ptr);
}
