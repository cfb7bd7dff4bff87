#include "server/record.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/size.h"
#include "request/tiles.h"
#include "server/routes.h"
#include "server/server.h"

#include <string.h>
#include <time.h>

enum { LONGEST_TARGET = 500 };

/* Built on the stack: a request must be logged when memory has run out, too. */
struct line {
    bool json;
    size_t length;
    char text[3 * LONGEST_TARGET + 500];
};

static void add(struct line *line, const char *text)
{
    line->length = (size_t)(stpcpy(line->text + line->length, text) - line->text);
}

static void begin_field(struct line *line, const char *name)
{
    if (line->length)
        add(line, line->json ? ",\"" : " ");
    else if (line->json)
        add(line, "{\"");
    add(line, name);
    add(line, line->json ? "\":" : "=");
}

/* Whatever is not plain ASCII in a URL is percent-encoded, so the text needs no other quoting. */
static void add_escaped(struct line *line, const char *text, size_t length)
{
    static const char hex[] = "0123456789ABCDEF";
    for (size_t i = 0; i < MM_MIN(length, LONGEST_TARGET); i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte > ' ' && byte <= '~' && byte != '"' && byte != '\\')
            line->text[line->length++] = (char)byte;
        else
            add(line, (char[]){'%', hex[byte >> 4], hex[byte & 15], '\0'});
    }
    if (length > LONGEST_TARGET)
        add(line, "...");
}

static void add_text(struct line *line, const char *name, const char *prefix, const char *text,
                     size_t length)
{
    const char *quote = line->json ? "\"" : "";
    begin_field(line, name);
    add(line, quote);
    add(line, prefix);
    add_escaped(line, text, length);
    add(line, quote);
}

static void add_word(struct line *line, const char *name, const char *word)
{
    add_text(line, name, word, "", 0);
}

static void add_number(struct line *line, const char *name, double value)
{
    begin_field(line, name);
    line->length += mm_print_double(line->text + line->length, value);
}

static void add_time(struct line *line)
{
    static time_t second;
    static char text[sizeof "2000-01-01T00:00:00.000Z"];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != second) {
        struct tm parts;
        second = now.tv_sec;
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S.000Z", gmtime_r(&second, &parts));
    }
    long milliseconds = now.tv_nsec / 1000000;
    for (size_t place = 0; place < 3; place++, milliseconds /= 10)
        text[sizeof text - 3 - place] = (char)('0' + milliseconds % 10);
    add_word(line, "time", text);
}

/* A query is logged only in its canonical form, once it has been read: as sent, it may hold a
 * signature, or a token in the wrong place. A path ends at "=" too, in case its "?" was escaped. */
static void add_target(struct line *line, const struct mm_exchange *exchange)
{
    struct mm_label label = mm_delivery_label(&exchange->delivery);
    if (label.key) {
        char route[16];
        stpcpy(stpcpy(route, "/v1/"), mm_resource_route(label.resource));
        add_text(line, "target", route, label.key, label.key_length - label.secret_length);
        return;
    }
    const char *path = mm_route_path(exchange->target);
    add_text(line, "target", "", path, strcspn(path, "?&#="));
}

void mm_record_request(const struct mm_exchange *exchange, bool completed)
{
    struct mm_server *server = exchange->server;
    uint64_t nanoseconds = mm_clock_now() - exchange->began, microseconds = nanoseconds / 1000;
    unsigned status = exchange->status ? exchange->status : MM_STATUS_GONE;
    enum mm_provenance provenance = exchange->delivery.provenance;
    bool cut_short = exchange->status && exchange->received && !completed;
    mm_metrics_count_request(&server->metrics, status, provenance, nanoseconds);
    server->metrics.reply_bytes += completed ? exchange->reply_size : 0;
    server->metrics.cut_short += cut_short;
    if (server->options->log == MM_LOG_OFF)
        return;

    struct line line;
    line.json = server->options->log == MM_LOG_JSON;
    line.length = 0;
    add_time(&line);
    add_word(&line, "client", exchange->peer);
    add_word(&line, "method", mm_method_name(exchange->method));
    add_target(&line, exchange);
    add_number(&line, "status", status);
    add_number(&line, "bytes", (double)exchange->reply_size);
    add_number(&line, "ms", (double)microseconds / 1000);
    if (provenance != MM_NOT_A_MESH)
        add_word(&line, "cache", mm_provenance_names[provenance]);
    if (exchange->error.code != MM_OK || cut_short)
        add_word(&line, "error",
                 exchange->error.code != MM_OK ? mm_code_name(exchange->error.code) : "cut_short");
    add(&line, line.json ? "}\n" : "\n");
    mm_log_add(&server->log, line.text, line.length);
}
