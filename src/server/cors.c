#include "server/cors.h"

#include "base/size.h"
#include "server/server.h"

#include <string.h>
#include <strings.h>

static const char exposed_headers[] =
    "Accept-Ranges, Cache-Status, Content-Encoding, Content-Length, Content-Location, "
    "Content-Range, ETag, Location, "
    "Mesh-Index-Count, Mesh-Index-Format, Mesh-Stride, Mesh-Vertex-Count, Retry-After, "
    "Server-Timing";

bool mm_cors_settle_origin(char *origin, struct mm_error *err)
{
    if (strcmp(origin, "*") == 0 || strcmp(origin, "null") == 0)
        return true;
    char *host = strstr(origin, "://");
    char *end = host ? host + 3 + strcspn(host + 3, "/?#* \t\r\n") : NULL;
    if (!host || host == origin || end == host + 3 || (*end && strcmp(end, "/") != 0))
        return mm_fail(err, MM_ERR_INVALID_VALUE, NULL,
                       "--cors-origin must be * or a scheme and host with no path, such as "
                       "https://example.com; got \"%s\"",
                       origin);
    *end = '\0';
    return true;
}

static bool is_listed(const struct mm_strings *allowed, const char *origin)
{
    for (size_t i = 0; i < allowed->count; i++) {
        if (strcasecmp(allowed->items[i], origin) == 0)
            return true;
    }
    return false;
}

static const char *after(const char *text, const char *prefix)
{
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool mm_is_local_host(const char *host)
{
    static const char *const hosts[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; i < MM_COUNT_OF(hosts); i++) {
        const char *port = after(host, hosts[i]);
        if (port)
            return !*port || (*port == ':' && port[1] && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

bool mm_is_local_origin(const char *origin)
{
    return mm_is_local_host(after(origin, "http://")) ||
           mm_is_local_host(after(origin, "https://"));
}

bool mm_cors_allows_all(const struct mm_strings *allowed)
{
    return is_listed(allowed, "*");
}

bool mm_cors_allows(const struct mm_strings *allowed, const char *origin)
{
    return allowed->count ? is_listed(allowed, origin) || mm_cors_allows_all(allowed)
                          : mm_is_local_origin(origin);
}

void mm_cors_add(struct mm_exchange *exchange, struct mm_reply *reply)
{
    const struct mm_strings *allowed = &exchange->server->options->cors_origins;
    const char *origin = exchange->headers.origin;
    if (mm_cors_allows_all(allowed))
        origin = "*";
    else if (!origin || !mm_cors_allows(allowed, origin))
        return;
    mm_reply_header(reply, "Access-Control-Allow-Origin", origin);
    mm_reply_header(reply, "Access-Control-Expose-Headers", exposed_headers);
    mm_reply_header(reply, "Timing-Allow-Origin", origin);
}

static bool is_preflight(const struct mm_exchange *exchange)
{
    return exchange->headers.origin && exchange->headers.preflight_method;
}

bool mm_cors_check_preflight(struct mm_exchange *exchange)
{
    const char *origin = exchange->headers.origin;
    return !is_preflight(exchange) ||
           mm_cors_allows(&exchange->server->options->cors_origins, origin) ||
           mm_fail(&exchange->error, MM_ERR_FORBIDDEN, NULL,
                   "pages from %.200s may not call this server; --cors-origin allows an origin",
                   origin);
}

void mm_cors_add_preflight(struct mm_exchange *exchange, struct mm_reply *reply,
                           const char *methods)
{
    if (!is_preflight(exchange))
        return;
    mm_reply_header(reply, "Access-Control-Allow-Methods", methods);
    mm_reply_header(reply, "Access-Control-Allow-Headers",
                    "Authorization, Cache-Control, Content-Type, If-None-Match, If-Range, Range");
    mm_reply_header(reply, "Access-Control-Max-Age", "7200");
}
