/* An error's texts, which may quote a user's bytes, made safe for a terminal or a log. */
#ifndef MM_PIPELINE_PRINTABLE_H
#define MM_PIPELINE_PRINTABLE_H

#include "base/error.h"

struct mm_printable {
    char text[4 * sizeof(((struct mm_error *)0)->detail)];
};

/* Control characters, and bytes that are not UTF-8, become \xNN. */
struct mm_printable mm_printable(const char *text);

#endif
