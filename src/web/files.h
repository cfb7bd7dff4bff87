/* The playground and client.js, embedded when the program is built. */
#ifndef MM_WEB_FILES_H
#define MM_WEB_FILES_H

#include "base/embedded.h"

/* Named as they are below the server's root. */
extern const struct mm_embedded_file mm_web_files[];

#endif
