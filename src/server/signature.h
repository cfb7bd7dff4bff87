/* Signed URLs. A signature is HMAC-SHA-256 over a request's canonical text and its expiry, so it
 * holds for every spelling of that request, and after a release adds a parameter with a default. */
#ifndef MM_SERVER_SIGNATURE_H
#define MM_SERVER_SIGNATURE_H

#include "server/secrets.h"

#include <stdint.h>

enum { MM_SIGNATURE_SIZE = 44 }; /* 32 bytes in unpadded base64url, and a terminator */

struct mm_signature {
    char text[MM_SIGNATURE_SIZE]; /* empty if the URL has none */
    uint64_t expires;             /* seconds since 1970; 0 for never */
};

/* Takes `signature` and `expires` out of a URL, in place. Hostile text is safe. */
bool mm_signature_extract(char *url, struct mm_signature *signature, struct mm_error *err);

/* Sets signature->text for signature->expires. The route is what follows /v1/ up to the request:
 * "mesh/". */
void mm_signature_make(const struct mm_secret *key, const char *route, const char *request,
                       struct mm_signature *signature);

/* Whether one of the keys made it for this request, whatever the time. */
bool mm_signature_holds(const struct mm_secrets *keys, const char *route, const char *request,
                        const struct mm_signature *signature);

#endif
