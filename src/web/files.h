/* The playground and client.js, embedded when the program is built. */
#ifndef MM_WEB_FILES_H
#define MM_WEB_FILES_H

#include <stddef.h>

struct mm_web_file {
    const char *name; /* below src/web, and below the server's root */
    const unsigned char *bytes;
    size_t size;
};

/* Ends with {0}. */
extern const struct mm_web_file mm_web_files[];

#endif
