#include "generators/samples.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_sample(const struct mm_asset *asset)
{
    return !strcmp(asset->id, MM_SAMPLE_ISLAND);
}

static int open_sample(const struct mm_assets *assets, const struct mm_asset *asset,
                       struct mm_error *err)
{
    (void)assets;
    if (!is_sample(asset)) {
        mm_error_set(err, MM_ERR_UNKNOWN_ASSET, "/source",
                     "no assets are held here but the built-in sample, " MM_SAMPLE_ISLAND);
        return -1;
    }
    int file = memfd_create("sample", MFD_CLOEXEC);
    if (file >= 0 &&
        write(file, mm_sample_island, mm_sample_island_size) == (ssize_t)mm_sample_island_size)
        return file;
    mm_error_set(err, MM_ERR_SYSTEM, NULL, "cannot open the sample: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

const struct mm_assets *mm_assets_holding(const struct mm_assets *assets,
                                          const struct mm_asset *asset)
{
    static const struct mm_assets built_in = {.open = open_sample};
    return assets && !is_sample(asset) ? assets : &built_in;
}
