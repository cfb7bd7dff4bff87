/* On the command line, a request names its files by path. */
#ifndef MM_CLI_PATHS_H
#define MM_CLI_PATHS_H

#include "base/param.h"
#include "pipeline/files.h"
#include "request/value.h"

/* The row that `key` spells, or NULL. */
const struct mm_param *mm_row_named(const struct mm_param *table, const char *key, size_t length);

/* Within mm_arena_run(): wherever the table has an asset, at any depth, adds the file that `object`
 * names there ("-" is standard input) and puts its id in place of the path. Where an SRTM tile's
 * name tells `latitude` and `longitude`, fills in those left out. What is amiss in any other way is
 * left for the request's reader. */
bool mm_paths_resolve(const struct mm_param *table, const struct mm_value *object,
                      struct mm_files *files, struct mm_error *err);

/* The same with the table of the generator that `object` names. */
bool mm_paths_resolve_recipe(const struct mm_value *object, struct mm_files *files,
                             struct mm_error *err);

#endif
