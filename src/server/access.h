/* Who may ask for what: bearer tokens and signed URLs. */
#ifndef MM_SERVER_ACCESS_H
#define MM_SERVER_ACCESS_H

#include "server/options.h"
#include "server/signature.h"

struct mm_exchange;

/* What a route asks of a client. */
enum mm_guard {
    MM_GUARD_TOKEN,    /* a token, if the server has any */
    MM_GUARD_SIGNABLE, /* a token or a signature, if the server has either */
    MM_GUARD_ASSETS,   /* to read, as for TOKEN, or a write token; to write, the latter or
                          --open-uploads */
    MM_GUARD_NONE,
};

/* How a request got in, which decides who may keep its reply. */
enum mm_pass { MM_PASS_OPEN, MM_PASS_TOKEN, MM_PASS_SIGNATURE };

/* Starts as {0}. */
struct mm_access {
    struct mm_secrets tokens, signing_keys, write_tokens;
};

/* Release whatever the result. */
bool mm_access_load(struct mm_access *access, const struct mm_server_options *options,
                    struct mm_error *err);
void mm_access_release(struct mm_access *access);

/* Once the headers have come: sets the exchange's pass, or its error. Takes any signature out of
 * the target, to be checked below when the request has been read. */
bool mm_access_admit(struct mm_exchange *exchange, enum mm_guard guard);

/* Whether the exchange may have this request (see mm_signature_make()). Else sets its error. */
bool mm_access_covers(struct mm_exchange *exchange, const char *route, const char *request);

/* The Cache-Control of a reply that may be kept. */
struct mm_cache_control {
    char text[48];
};
struct mm_cache_control mm_access_cache_control(const struct mm_exchange *exchange);

#endif
