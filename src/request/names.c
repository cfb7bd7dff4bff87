#include "request/names.h"

#include "base/size.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 40, LONGEST_QUOTED = 60, LONGEST_LIST = 300 };

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is_separator(char c)
{
    return c == '_' || c == '-';
}

bool mm_name_is(const char *name, const char *text, size_t length)
{
    /* A separator at either end counts: "-x" is not "x". */
    if (!length || lower(*text) != lower(*name))
        return false;
    for (size_t at = 1; at < length; at++) {
        if (is_separator(text[at]) && at + 1 < length)
            continue;
        do
            name++;
        while (is_separator(name[0]) && name[1]);
        if (!*name || lower(text[at]) != lower(*name))
            return false;
    }
    return *name && !name[1];
}

int mm_name_find(const char *const *names, const char *text, size_t length)
{
    for (int i = 0; names[i]; i++)
        if (mm_name_is(names[i], text, length))
            return i;
    return -1;
}

static unsigned fold(const char *text, size_t length, char folded[LONGEST_COMPARED])
{
    unsigned count = 0;
    for (size_t at = 0; at < length && count < LONGEST_COMPARED; at++)
        if (!is_separator(text[at]))
            folded[count++] = (char)lower(text[at]);
    return count;
}

/* Damerau and Levenshtein's distance, in its "optimal string alignment" form. */
unsigned mm_name_distance(const char *name, const char *text, size_t length)
{
    char a[LONGEST_COMPARED], b[LONGEST_COMPARED];
    unsigned rows = fold(name, strlen(name), a), columns = fold(text, length, b);
    if (MM_MIN(rows, columns) >= 3 && memcmp(a, b, MM_MIN(rows, columns)) == 0)
        return rows != columns;
    unsigned cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (unsigned i = 0; i <= rows; i++) {
        for (unsigned j = 0; j <= columns; j++) {
            unsigned best = i + j;
            if (i && j) {
                best = MM_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MM_MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MM_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void mm_phrase_add(struct mm_phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

struct mm_phrase mm_quoted(const char *text, size_t length)
{
    struct mm_phrase made = {""};
    mm_phrase_add(&made, "\"%.*s%s\"", (int)MM_MIN(length, LONGEST_QUOTED), text,
                  length > LONGEST_QUOTED ? "..." : "");
    return made;
}

struct mm_phrase mm_name_list(const char *const *names)
{
    struct mm_phrase made = {""};
    for (size_t i = 0; names[i]; i++) {
        if (strlen(made.text) > LONGEST_LIST) {
            mm_phrase_add(&made, ", ...");
            break;
        }
        const char *joint = names[i + 1] ? ", " : " or ";
        mm_phrase_add(&made, "%s%s", i ? joint : "", names[i]);
    }
    return made;
}

struct mm_phrase mm_name_advice(const char *const *names, const char *text, size_t length)
{
    const char *nearest = "";
    unsigned least = UINT_MAX;
    for (size_t i = 0; names[i]; i++) {
        unsigned distance = mm_name_distance(names[i], text, MM_MIN(length, LONGEST_QUOTED));
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    struct mm_phrase made = {""};
    mm_phrase_add(&made, "did you mean \"%s\"? Expected %s", nearest, mm_name_list(names).text);
    return made;
}
