/* The state folder, which several servers may share:
 *
 *     assets/ID      each file as it was uploaded, and always whole
 *     derived/ID...  what can be made again from one
 *     uploads/NAME   an upload under way: as long as the room that it has reserved, and locked by
 *                    its writer, so that one with no lock is a leftover
 *     lock           held while room is counted, and while a file changes folders
 *
 * Everything here waits for the disk, so it is for workers. Thread-safe. */
#ifndef MM_SERVER_STORAGE_H
#define MM_SERVER_STORAGE_H

#include "base/asset.h"
#include "base/text.h"

#include <limits.h>

/* Private but for `assets`, and must not move. */
struct mm_storage {
    struct mm_assets assets;
    const char *root;
    uint64_t capacity; /* for the assets, and again for what is derived */
    char derived[PATH_MAX];
    _Atomic int64_t
        trimmed; /* the derived folder's time of change when it was last within bounds */
};

/* Creates nothing, and sweeps leftovers away. With a NULL root, nothing is ever held. */
bool mm_storage_init(struct mm_storage *storage, const char *root, uint64_t capacity,
                     struct mm_error *err);

/* False with MM_ERR_UNKNOWN_ASSET, unless the folder cannot be read. */
bool mm_storage_holds(const struct mm_storage *storage, const struct mm_asset *asset,
                      struct mm_error *err);

/* Makes the assets' names durable: one that is found held may have been given a moment ago. */
bool mm_storage_sync(const struct mm_storage *storage, struct mm_error *err);

/* Removes what is derived from the asset, even if the asset itself is gone already. */
bool mm_storage_remove(const struct mm_storage *storage, const struct mm_asset *asset,
                       struct mm_error *err);

/* An asset's description, a JSON object, is kept among the derived files if it can be. */
void mm_storage_keep_description(struct mm_storage *storage, const struct mm_asset *asset,
                                 const struct mm_text *description);
bool mm_storage_find_description(const struct mm_storage *storage, const struct mm_asset *asset,
                                 struct mm_text *description);

/* An upload under way. Starts as {.file = -1}. */
struct mm_spool {
    int file;
    uint64_t size, room;
    char name[33];
};

/* Makes the spool's room at least `needed`, and up to `wanted`. */
bool mm_spool_reserve(struct mm_spool *spool, const struct mm_storage *storage, uint64_t needed,
                      uint64_t wanted, struct mm_error *err);
bool mm_spool_write(struct mm_spool *spool, const void *bytes, size_t size, struct mm_error *err);

/* Gives back the room that was not used, which leaves the file as it was sent. */
bool mm_spool_end(struct mm_spool *spool, struct mm_error *err);

/* Makes it the asset, durably, unless that is held already. */
bool mm_spool_commit(struct mm_spool *spool, const struct mm_storage *storage,
                     const struct mm_asset *asset, bool *created, struct mm_error *err);

/* Always comes last, and may be repeated. */
void mm_spool_discard(struct mm_spool *spool, const struct mm_storage *storage);

#endif
