/* Files that embed.sh builds into the program. */
#ifndef MM_BASE_EMBEDDED_H
#define MM_BASE_EMBEDDED_H

#include <string.h>

struct mm_embedded_file {
    const char *name; /* below its folder; NULL ends an array of them */
    const unsigned char *bytes;
    size_t size;
};

/* NULL if there is none of that name. */
static inline const struct mm_embedded_file *mm_embedded_find(const struct mm_embedded_file *files,
                                                              const char *name, size_t length)
{
    for (; files->name; files++)
        if (strlen(files->name) == length && memcmp(files->name, name, length) == 0)
            return files;
    return NULL;
}

#endif
