/* The service described in OpenAPI 3.1, from the parameter tables and the list of errors. */
#ifndef MM_SERVER_OPENAPI_H
#define MM_SERVER_OPENAPI_H

#include "base/text.h"

/* The same whatever the server's options. */
void mm_openapi_write(struct mm_text *out);

#endif
