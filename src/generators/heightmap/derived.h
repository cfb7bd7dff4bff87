/* A file that can always be made again. It gets its name only when it is whole, and a checksum
 * tells if it was damaged since, so it needs no fsync(). */
#ifndef MM_GENERATORS_HEIGHTMAP_DERIVED_H
#define MM_GENERATORS_HEIGHTMAP_DERIVED_H

#include "base/work.h"

struct mm_derived;

/* Adds stages that look for `name` in `folder`, which may be NULL, and check it. The result is a
 * block of work->memory, which closes the file when freed. */
struct mm_derived *mm_derived_find(const char *folder, const char *name, struct mm_work *work,
                                   struct mm_error *err);

/* Whether the file was found whole or has been sealed, and nobody has written to it since. */
bool mm_derived_is_intact(const struct mm_derived *derived);

/* Starts afresh with an unnamed file that will hold `size` bytes. */
bool mm_derived_create(struct mm_derived *derived, uint64_t size, struct mm_error *err);

/* Adds the stages that end the writing, and give the file its name if the folder allows. */
bool mm_derived_seal(struct mm_derived *derived, struct mm_work *work, struct mm_error *err);

/* Takes the name away. The file stays readable while it is open. */
void mm_derived_forget(const struct mm_derived *derived);

/* From any thread. */
bool mm_derived_read(const struct mm_derived *derived, uint64_t offset, void *bytes, size_t size,
                     struct mm_error *err);
bool mm_derived_write(const struct mm_derived *derived, uint64_t offset, const void *bytes,
                      size_t size, struct mm_error *err);

#endif
