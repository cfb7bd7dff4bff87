/* The commands that tell of the generators: list, describe and reference. */
#include "base/size.h"
#include "cli/command.h"
#include "cli/wording.h"
#include "request/catalogue.h"
#include "request/common.h"

#include <string.h>

enum { INDENT = 2, HELP_INDENT = 6 };

static void add_all(struct mm_text *out, const char *const *pieces)
{
    for (; *pieces; pieces++)
        mm_text_add(out, *pieces);
}

#define ADD(out, ...) add_all(out, (const char *const[]){__VA_ARGS__, NULL})

static bool check_count(char **arguments, size_t count, const char *usage, struct mm_error *err)
{
    if (!mm_flags_read(&(struct mm_flag){0}, arguments, NULL, NULL, err))
        return false;
    size_t given = 0;
    while (arguments[given])
        given++;
    return given == count || mm_fail(err, MM_ERR_MALFORMED, NULL, "%s", usage);
}

static bool print(void (*write)(const struct mm_generator *generator, struct mm_text *out),
                  const struct mm_generator *const *generators, struct mm_error *err)
{
    struct mm_memory memory;
    mm_memory_init(&memory, NULL);
    struct mm_text out = {.memory = &memory, .err = err};
    for (; *generators; generators++)
        write(*generators, &out);
    bool written = mm_text_finish(&out);
    if (written)
        fputs(out.data, stdout);
    mm_memory_release(&memory);
    return written;
}

/* Its name and the first sentence of its description. */
static void write_summary(const struct mm_generator *generator, struct mm_text *out)
{
    size_t longest = 0;
    for (const struct mm_generator *const *each = mm_generators; *each; each++)
        longest = MM_MAX(longest, strlen((*each)->name));
    struct mm_phrase sentence = {""};
    const char *stop = strstr(generator->description, ". ");
    mm_phrase_add(&sentence, "%.*s", stop ? (int)(stop + 1 - generator->description) : -1,
                  generator->description);
    mm_text_add(out, generator->name);
    mm_word_wrap(sentence.text, longest + INDENT, out);
}

static bool list(char **arguments, struct mm_error *err)
{
    return check_count(arguments, 0, "list takes no arguments; describe takes a name", err) &&
           print(write_summary, mm_generators, err);
}

static void write_param(const struct mm_param_words *words, struct mm_text *out)
{
    mm_text_repeat(out, ' ', INDENT);
    ADD(out, words->name, *words->preset ? "=" : "", words->preset,
        words->required ? " (required)\n" : "\n");
    mm_word_wrap(words->help, HELP_INDENT, out);
    struct mm_phrase values = {""};
    mm_phrase_add(&values, "Takes: %s.", words->values);
    mm_word_wrap(values.text, HELP_INDENT, out);
}

static void write_description(const struct mm_generator *generator, struct mm_text *out)
{
    ADD(out, generator->name, "\n");
    mm_word_wrap(generator->description, INDENT, out);
    mm_text_add(out, "\nParameters, with their defaults:\n");
    mm_word_params(generator->params, write_param, out);

    const char *common[MM_COMMON_KEY_COUNT + 1] = {0};
    mm_common_names(common);
    mm_text_add(out, "\nLike every generator, it also takes:\n");
    mm_word_wrap(mm_name_list(common).text, INDENT, out);

    mm_text_add(out, "\nExamples:\n");
    for (const char *const *example = generator->examples; *example; example++)
        mm_word_example(*example, INDENT, out);
}

static bool describe(char **arguments, struct mm_error *err)
{
    if (!check_count(arguments, 1, "describe takes one generator; meshmill list names them", err))
        return false;
    const struct mm_generator *one[] = {mm_catalogue_find(*arguments, strlen(*arguments), err),
                                        NULL};
    return one[0] && print(write_description, one, err);
}

/* Escapes what Markdown would take for a cell's end, a tag or emphasis. */
static void add_cell(const char *text, struct mm_text *out)
{
    for (; *text; text++) {
        mm_text_repeat(out, '\\', strchr("|<*\\", *text) != NULL);
        mm_text_append(out, text, 1);
    }
    mm_text_add(out, " |");
}

static void write_row(const struct mm_param_words *words, struct mm_text *out)
{
    const char *tick = *words->preset ? "`" : "";
    ADD(out, "| `", words->name, "` | ", tick, words->required ? "required" : words->preset, tick,
        " | ");
    add_cell(words->values, out);
    mm_text_add(out, " ");
    add_cell(words->help, out);
    mm_text_add(out, "\n");
}

static void write_section(const struct mm_generator *generator, struct mm_text *out)
{
    ADD(out, "\n## ", generator->name, "\n\n");
    mm_word_wrap(generator->description, 0, out);
    mm_text_add(out, "\n| parameter | default | values | meaning |\n|---|---|---|---|\n");
    mm_word_params(generator->params, write_row, out);
    mm_text_add(out, "\n```sh\n");
    for (const char *const *example = generator->examples; *example; example++)
        mm_word_example(*example, 0, out);
    mm_text_add(out, "```\n");
}

static void write_link(const struct mm_generator *generator, struct mm_text *out)
{
    ADD(out, "- [", generator->name, "](#", generator->name, ")\n");
}

static bool reference(char **arguments, struct mm_error *err)
{
    if (!check_count(arguments, 0, "reference takes no arguments", err))
        return false;
    puts("<!-- Made from the parameter tables by `make docs`. Edit those, not this page. -->\n"
         "# Generators\n\n"
         "Parameters are in glTF's frame: right-handed, Y up, in metres and degrees. Every\n"
         "generator also takes the [common keys](requests.md#common-keys). The examples are for\n"
         "the [command line](cli.md); the same keys go in a URL or a JSON request.\n");
    return print(write_link, mm_generators, err) && print(write_section, mm_generators, err);
}

const struct mm_command mm_list_command = {
    .name = "list",
    .summary = "Name the generators.",
    .run = list,
};

const struct mm_command mm_describe_command = {
    .name = "describe",
    .arguments = "GENERATOR",
    .summary = "Show a generator's parameters and examples.",
    .run = describe,
};

const struct mm_command mm_reference_command = {
    .name = "reference",
    .summary = "Describe every generator, in Markdown.",
    .run = reference,
};
