/* On disk: the contents, then 8 bytes of checksum over them and the name. */
#include "generators/heightmap/derived.h"

#include "base/size.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 18,          /* checksummed by one task */
    MOST_IN_MEMORY = 1 << 18, /* so that the samples need no folder to write in */
};

struct mm_derived {
    int file;
    uint64_t size; /* of the contents */
    uint64_t name_hash;
    _Atomic uint64_t checksum;
    bool intact;
    struct stat when_intact;
    size_t folder_length;
    char path[]; /* empty if the file is to have no name */
};

static bool system_failure(const char *action, struct mm_error *err)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return mm_fail(err, full ? MM_ERR_STORAGE_FULL : MM_ERR_SYSTEM, NULL,
                   "cannot %s the decoded height map: %s", action, strerror(errno));
}

static bool transfer(int file, bool writing, uint64_t offset, char *bytes, size_t size)
{
    while (size) {
        errno = EIO; /* for a file that ends early */
        ssize_t done = writing ? pwrite(file, bytes, size, (off_t)offset)
                               : pread(file, bytes, size, (off_t)offset);
        if (done <= 0 && errno != EINTR)
            return false;
        size_t step = (size_t)MM_MAX(done, 0);
        offset += step;
        bytes += step;
        size -= step;
    }
    return true;
}

bool mm_derived_read(const struct mm_derived *derived, uint64_t offset, void *bytes, size_t size,
                     struct mm_error *err)
{
    return transfer(derived->file, false, offset, bytes, size) || system_failure("read", err);
}

bool mm_derived_write(const struct mm_derived *derived, uint64_t offset, const void *bytes,
                      size_t size, struct mm_error *err)
{
    return transfer(derived->file, true, offset, (char *)bytes, size) ||
           system_failure("write", err);
}

/* One-to-one in each argument, so a change to any one word always shows. */
static uint64_t absorb(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

static bool sum_chunk(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    struct mm_derived *derived = state;
    uint64_t offset = (uint64_t)index * CHUNK;
    size_t size = MM_MIN(CHUNK, derived->size - offset), count = mm_div_up(size, sizeof(uint64_t));
    uint64_t *words = mm_alloc(&work->memory, count, sizeof *words, err);
    if (!words)
        return false;
    words[count - 1] = 0;
    if (!mm_derived_read(derived, offset, words, size, err))
        return false;
    uint64_t hash = absorb(derived->name_hash, offset + size);
    for (size_t i = 0; i < count; i++)
        hash = absorb(hash, words[i]);
    atomic_fetch_add(&derived->checksum, hash);
    mm_free(&work->memory, words);
    return true;
}

static bool add_checksum(struct mm_derived *derived, mm_task *then, struct mm_work *work,
                         struct mm_error *err)
{
    derived->checksum = 0;
    return mm_work_add(work, sum_chunk, derived, mm_div_up(derived->size, CHUNK), CHUNK / 32,
                       err) &&
           mm_work_add(work, then, derived, 1, 1, err);
}

static bool compare_checksum(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    struct mm_derived *derived = state;
    uint64_t stored;
    (void)work;
    (void)index;
    if (!mm_derived_read(derived, derived->size, &stored, sizeof stored, err))
        return false;
    derived->intact = stored == derived->checksum;
    return true;
}

static void close_file(void *block)
{
    struct mm_derived *derived = block;
    if (derived->file >= 0)
        close(derived->file);
    derived->file = -1;
}

struct mm_derived *mm_derived_find(const char *folder, const char *name, struct mm_work *work,
                                   struct mm_error *err)
{
    size_t folder_length = folder ? strlen(folder) : 0, room = folder_length + strlen(name) + 2;
    struct mm_derived *derived =
        mm_memory_defer(&work->memory, close_file, sizeof *derived + room, err);
    if (!derived)
        return NULL;
    derived->file = -1;
    derived->folder_length = folder_length;
    for (const char *letter = name; *letter; letter++)
        derived->name_hash = absorb(derived->name_hash, (unsigned char)*letter);
    if (!folder)
        return derived;

    (void)snprintf(derived->path, room, "%s/%s", folder, name);
    derived->file = open(derived->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat *status = &derived->when_intact;
    if (derived->file < 0 || fstat(derived->file, status) || !S_ISREG(status->st_mode) ||
        status->st_size <= (off_t)sizeof(uint64_t))
        return derived;
    derived->size = (uint64_t)status->st_size - sizeof(uint64_t);
    return add_checksum(derived, compare_checksum, work, err) ? derived : NULL;
}

bool mm_derived_is_intact(const struct mm_derived *derived)
{
    const struct stat *then = &derived->when_intact;
    struct stat now;
    return derived->intact && !fstat(derived->file, &now) && now.st_size == then->st_size &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* A file that vanishes with the process unless it is linked. Where the file system has no
 * O_TMPFILE, it can never be. */
static int open_unnamed(const char *folder, size_t length)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s/meshmill-XXXXXX", (int)length, folder) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    path[length] = '\0';
    int file = open(path, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    path[length] = '/';
    if (file < 0 && (file = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    return file;
}

static int open_temporary(uint64_t size)
{
    if (size <= MOST_IN_MEMORY)
        return memfd_create("heights", MFD_CLOEXEC);
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    return open_unnamed(folder, strlen(folder));
}

bool mm_derived_create(struct mm_derived *derived, uint64_t size, struct mm_error *err)
{
    close_file(derived);
    derived->intact = false;
    derived->size = size;
    if (derived->path[0])
        derived->file = open_unnamed(derived->path, derived->folder_length);
    if (derived->file < 0)
        derived->file = open_temporary(size);
    return derived->file >= 0 || system_failure("make a file for", err);
}

void mm_derived_forget(const struct mm_derived *derived)
{
    if (derived->path[0])
        unlink(derived->path);
}

/* Failing costs only a decoding after the next start. */
static void give_name(const struct mm_derived *derived)
{
    char unnamed[32];
    (void)snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", derived->file);
    mm_derived_forget(derived);
    (void)!linkat(AT_FDCWD, unnamed, AT_FDCWD, derived->path, AT_SYMLINK_FOLLOW);
}

static bool write_checksum(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    struct mm_derived *derived = state;
    uint64_t checksum = derived->checksum;
    (void)work;
    (void)index;
    if (!mm_derived_write(derived, derived->size, &checksum, sizeof checksum, err))
        return false;
    if (derived->path[0])
        give_name(derived);
    derived->intact = !fstat(derived->file, &derived->when_intact);
    return derived->intact || system_failure("examine", err);
}

bool mm_derived_seal(struct mm_derived *derived, struct mm_work *work, struct mm_error *err)
{
    return add_checksum(derived, write_checksum, work, err);
}
