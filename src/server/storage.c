#include "server/storage.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/size.h"
#include "pipeline/intake.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { LONGEST_ROOT = PATH_MAX - 512 };

/* A later release may know more about a file. */
#define DESCRIPTION "derived/%s.about-" PACKAGE_VERSION ".json"

struct path {
    char text[PATH_MAX];
};

__attribute__((format(printf, 2, 3))) static struct path within(const struct mm_storage *storage,
                                                                const char *format, ...)
{
    struct path path;
    char *rest = stpcpy(stpcpy(path.text, storage->root), "/");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof path.text - (size_t)(rest - path.text), format, arguments);
    va_end(arguments);
    return path;
}

/* Clients read these, so they name no path. */
static bool cannot(const char *action, struct mm_error *err)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return mm_fail(err, full ? MM_ERR_STORAGE_FULL : MM_ERR_SYSTEM, NULL,
                   "the server cannot %s its state folder (--state-dir): %s", action,
                   strerror(errno));
}

static bool cannot_find(const struct mm_asset *asset, struct mm_error *err)
{
    if (errno != ENOENT && errno != ENOTDIR)
        return cannot("use", err);
    return mm_fail(err, MM_ERR_UNKNOWN_ASSET, NULL,
                   "this server holds no asset %s; POST /v1/assets stores a file and gives its id",
                   asset->id);
}

/* Folders. These fail with errno set. */

static bool sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    /* Some file systems have no such thing. */
    int cause = fsync(folder) == 0 || errno == EINVAL ? 0 : errno;
    close(folder);
    errno = cause;
    return !cause;
}

static bool make_folders(const struct mm_storage *storage, const char *name)
{
    struct path path = within(storage, "%s/", name);
    if (access(path.text, F_OK) == 0)
        return true;
    for (char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
        char after = slash[1];
        slash[1] = '\0';
        /* A root that we make is private. One that is given decides who may enter. */
        if (mkdir(path.text, after ? 0700 : 0777) == 0) {
            struct path parent = path;
            memcpy(parent.text + strlen(parent.text), "..", sizeof "..");
            sync_folder(parent.text); /* which we may lack the right to read */
        } else if (errno != EEXIST) {
            return false;
        }
        slash[1] = after;
    }
    return true;
}

/* A descriptor that holds a lock until it is closed or its process dies, or -1. */
static int open_locked(int folder, const char *name, int flags, int operation)
{
    int file = openat(folder, name, O_RDWR | O_CLOEXEC | flags, 0666);
    while (file >= 0 && flock(file, operation) != 0) {
        int cause = errno;
        if (cause == EINTR)
            continue;
        close(file);
        errno = cause;
        return -1;
    }
    return file;
}

static int lock(const struct mm_storage *storage)
{
    return open_locked(AT_FDCWD, within(storage, "lock").text, O_CREAT, LOCK_EX);
}

struct listing {
    DIR *folder;
    const char *name;
    struct stat status;
};

static struct listing list(const struct mm_storage *storage, const char *folder)
{
    return (struct listing){.folder = opendir(within(storage, "%s", folder).text)};
}

/* Moves to the next regular file. Closes the folder after the last. */
static bool next_file(struct listing *listing)
{
    if (!listing->folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing->folder));) {
        listing->name = entry->d_name;
        if (fstatat(dirfd(listing->folder), entry->d_name, &listing->status, 0) == 0 &&
            S_ISREG(listing->status.st_mode))
            return true;
    }
    closedir(listing->folder);
    return false;
}

/* Under the lock, so that no upload is between its creation and its own lock. */
static void sweep(const struct mm_storage *storage)
{
    for (struct listing uploads = list(storage, "uploads"); next_file(&uploads);) {
        int file = open_locked(dirfd(uploads.folder), uploads.name, 0, LOCK_EX | LOCK_NB);
        if (file < 0)
            continue;
        unlinkat(dirfd(uploads.folder), uploads.name, 0);
        close(file);
    }
}

static bool add_sizes(const struct mm_storage *storage, const char *folder, uint64_t *total)
{
    struct listing files = list(storage, folder);
    if (!files.folder)
        return false;
    while (next_file(&files))
        *total += (uint64_t)files.status.st_size;
    return true;
}

/* Derived files. */

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * MM_SECOND + (uint64_t)time.tv_nsec);
}

static bool derives_from(const char *name, const struct mm_asset *asset)
{
    return strncmp(name, asset->id, MM_ASSET_ID_LENGTH) == 0;
}

struct derived {
    int64_t used;
    uint64_t size;
    char name[NAME_MAX + 1];
};

static int by_use(const void *left, const void *right)
{
    const struct derived *a = left, *b = right;
    return (a->used > b->used) - (a->used < b->used);
}

/* Drops the files that have gone longest unused, but none of `spared`. Whether the rest fit. */
static bool drop_oldest(const struct mm_storage *storage, const struct mm_asset *spared,
                        uint64_t total)
{
    struct mm_error err;
    struct mm_memory memory;
    mm_memory_init(&memory, NULL);
    struct derived *files = NULL;
    size_t count = 0, capacity = 0;
    for (struct listing found = list(storage, "derived"); next_file(&found);) {
        struct derived *grown = mm_grow(&memory, files, &capacity, count + 1, sizeof *files, &err);
        files = grown ? grown : files;
        if (!grown || derives_from(found.name, spared))
            continue;
        files[count].used =
            MM_MAX(nanoseconds(found.status.st_atim), nanoseconds(found.status.st_mtim));
        files[count].size = (uint64_t)found.status.st_size;
        memcpy(files[count++].name, found.name, strlen(found.name) + 1);
    }
    if (count)
        qsort(files, count, sizeof *files, by_use);
    for (size_t i = 0; i < count && total > storage->capacity; i++) {
        if (unlink(within(storage, "derived/%s", files[i].name).text) == 0)
            total -= MM_MIN(total, files[i].size);
    }
    mm_memory_release(&memory);
    return total <= storage->capacity;
}

static void trim_derived(struct mm_storage *storage, const struct mm_asset *spared)
{
    struct stat folder;
    uint64_t total = 0;
    if (make_folders(storage, "derived") && stat(storage->derived, &folder) == 0 &&
        nanoseconds(folder.st_mtim) != storage->trimmed && add_sizes(storage, "derived", &total) &&
        (total <= storage->capacity || drop_oldest(storage, spared, total)))
        storage->trimmed = nanoseconds(folder.st_mtim);
}

static void make_unique(char *name, size_t size)
{
    unsigned char bytes[16];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(name, size, bytes, sizeof bytes);
}

void mm_storage_keep_description(struct mm_storage *storage, const struct mm_asset *asset,
                                 const struct mm_text *description)
{
    char unique[33];
    make_unique(unique, sizeof unique);
    trim_derived(storage, asset);
    struct path draft = within(storage, "derived/%s.%s", asset->id, unique);
    int file = open(draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    bool written = mm_write_all(file, description->data, description->length);
    if (close(file) != 0 || !written ||
        rename(draft.text, within(storage, DESCRIPTION, asset->id).text) != 0)
        unlink(draft.text);
}

bool mm_storage_find_description(const struct mm_storage *storage, const struct mm_asset *asset,
                                 struct mm_text *description)
{
    char text[16 << 10];
    int file = open(within(storage, DESCRIPTION, asset->id).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, text, sizeof text);
    close(file);
    /* It was never synced, so a power cut may have left it short. */
    if (size < 3 || text[0] != '{' || text[size - 1] != '\n')
        return false;
    mm_text_append(description, text, (size_t)size);
    return true;
}

/* Assets. */

bool mm_storage_holds(const struct mm_storage *storage, const struct mm_asset *asset,
                      struct mm_error *err)
{
    errno = ENOENT;
    return (storage->root && access(within(storage, "assets/%s", asset->id).text, F_OK) == 0) ||
           cannot_find(asset, err);
}

static int open_asset(const struct mm_assets *assets, const struct mm_asset *asset,
                      struct mm_error *err)
{
    struct mm_storage *storage = (struct mm_storage *)assets;
    errno = ENOENT;
    int file = storage->root
                   ? open(within(storage, "assets/%s", asset->id).text, O_RDONLY | O_CLOEXEC)
                   : -1;
    if (file < 0)
        cannot_find(asset, err);
    else
        trim_derived(storage, asset); /* the caller may be about to add to them */
    return file;
}

bool mm_storage_sync(const struct mm_storage *storage, struct mm_error *err)
{
    return sync_folder(within(storage, "assets").text) || cannot("write to", err);
}

bool mm_storage_remove(const struct mm_storage *storage, const struct mm_asset *asset,
                       struct mm_error *err)
{
    errno = ENOENT;
    if (!storage->root)
        return cannot_find(asset, err);
    bool removed = unlink(within(storage, "assets/%s", asset->id).text) == 0
                       ? mm_storage_sync(storage, err)
                       : cannot_find(asset, err);
    for (struct listing derived = list(storage, "derived"); next_file(&derived);) {
        if (derives_from(derived.name, asset))
            unlinkat(dirfd(derived.folder), derived.name, 0);
    }
    return removed;
}

bool mm_storage_init(struct mm_storage *storage, const char *root, uint64_t capacity,
                     struct mm_error *err)
{
    *storage = (struct mm_storage){.assets.open = open_asset, .root = root, .capacity = capacity};
    if (!root)
        return true;
    if (strlen(root) > LONGEST_ROOT)
        return mm_fail(err, MM_ERR_OUT_OF_RANGE, NULL, "--state-dir takes at most %d bytes",
                       LONGEST_ROOT);
    if (sodium_init() < 0)
        return mm_fail(err, MM_ERR_SYSTEM, NULL, "cannot start libsodium");
    storage->assets.derived_folder =
        memcpy(storage->derived, within(storage, "derived").text, sizeof storage->derived);
    /* If another server has the lock, the sweep is left to the next upload. */
    int held = open_locked(AT_FDCWD, within(storage, "lock").text, 0, LOCK_EX | LOCK_NB);
    if (held >= 0) {
        sweep(storage);
        close(held);
    }
    return true;
}

/* Uploads. */

static bool reserve_locked(struct mm_spool *spool, const struct mm_storage *storage,
                           uint64_t needed, uint64_t wanted, struct mm_error *err)
{
    uint64_t taken = 0;
    sweep(storage);
    if (!add_sizes(storage, "assets", &taken) || !add_sizes(storage, "uploads", &taken))
        return cannot("read", err);
    taken -= MM_MIN(taken, spool->room);
    uint64_t left = storage->capacity - MM_MIN(storage->capacity, taken);
    if (needed > left)
        return mm_fail(err, MM_ERR_STORAGE_FULL, NULL,
                       "the file takes %s%s, but assets and uploads under way leave only %s of %s "
                       "(--max-assets); DELETE /v1/assets/{id} makes room",
                       wanted > needed ? "at least " : "", mm_size_text(needed).text,
                       mm_size_text(left).text, mm_size_text(storage->capacity).text);
    if (spool->file < 0) {
        make_unique(spool->name, sizeof spool->name);
        spool->file = open_locked(AT_FDCWD, within(storage, "uploads/%s", spool->name).text,
                                  O_CREAT | O_EXCL, LOCK_EX);
    }
    spool->room = MM_MIN(wanted, left);
    return (spool->file >= 0 && ftruncate(spool->file, (off_t)spool->room) == 0) ||
           cannot("write to", err);
}

bool mm_spool_reserve(struct mm_spool *spool, const struct mm_storage *storage, uint64_t needed,
                      uint64_t wanted, struct mm_error *err)
{
    if (!storage->root)
        return mm_fail(err, MM_ERR_SYSTEM, NULL,
                       "the server has no folder for assets; --state-dir gives it one");
    if (!make_folders(storage, "assets") || !make_folders(storage, "uploads"))
        return cannot("create", err);
    int held = lock(storage);
    if (held < 0)
        return cannot("write to", err);
    bool reserved = reserve_locked(spool, storage, needed, wanted, err);
    close(held);
    return reserved;
}

bool mm_spool_write(struct mm_spool *spool, const void *bytes, size_t size, struct mm_error *err)
{
    spool->size += size;
    return mm_write_all(spool->file, bytes, size) || cannot("write to", err);
}

bool mm_spool_end(struct mm_spool *spool, struct mm_error *err)
{
    return (ftruncate(spool->file, (off_t)spool->size) == 0 &&
            lseek(spool->file, 0, SEEK_SET) == 0) ||
           cannot("write to", err);
}

bool mm_spool_commit(struct mm_spool *spool, const struct mm_storage *storage,
                     const struct mm_asset *asset, bool *created, struct mm_error *err)
{
    int held = fsync(spool->file) == 0 ? lock(storage) : -1;
    if (held < 0)
        return cannot("write to", err);
    struct path path = within(storage, "assets/%s", asset->id);
    *created = access(path.text, F_OK) != 0;
    bool named = !*created ||
                 rename(within(storage, "uploads/%s", spool->name).text, path.text) == 0 ||
                 cannot("write to", err);
    close(held);
    return named && mm_storage_sync(storage, err);
}

void mm_spool_discard(struct mm_spool *spool, const struct mm_storage *storage)
{
    if (spool->file < 0)
        return;
    unlink(within(storage, "uploads/%s", spool->name).text);
    close(spool->file);
    spool->file = -1;
}
