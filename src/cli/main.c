#include "base/size.h"
#include "cli/command.h"
#include "request/catalogue.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_BAD_CALL = 2 };

static const struct mm_command *const commands[] = {&mm_serve_command};

static void describe_program(FILE *out)
{
    fputs("meshmill makes GPU-ready meshes from a few parameters.\n\nUsage:\n", out);
    for (size_t i = 0; i < MM_COUNT_OF(commands); i++)
        fprintf(out, "  meshmill %s %s\n      %s\n", commands[i]->name, commands[i]->arguments,
                commands[i]->summary);
    fputs("  meshmill COMMAND --help\n  meshmill --version\n", out);
}

static void describe_command(const struct mm_command *command)
{
    printf("Usage: meshmill %s %s\n\n%s\n\n", command->name, command->arguments, command->summary);
    mm_flags_describe(command->flags, stdout);
    puts("\nEach flag is also an environment variable: --max-output is MESHMILL_MAX_OUTPUT.");
}

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static bool run_command(const struct mm_command *command, char **arguments, struct mm_error *err)
{
    for (char **argument = arguments; *argument; argument++) {
        if (asks_for_help(*argument)) {
            describe_command(command);
            return true;
        }
    }
    for (const struct mm_generator *const *generator = mm_generators; *generator; generator++) {
        if (!mm_catalogue_check(*generator, err))
            return false;
    }
    return command->run(arguments, err);
}

static bool run(char **arguments, struct mm_error *err)
{
    if (asks_for_help(arguments[0]) || strcmp(arguments[0], "help") == 0) {
        describe_program(stdout);
        return true;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        puts(PACKAGE_STRING);
        return true;
    }
    for (size_t i = 0; i < MM_COUNT_OF(commands); i++) {
        if (strcmp(arguments[0], commands[i]->name) == 0)
            return run_command(commands[i], arguments + 1, err);
    }
    return mm_fail(err, MM_ERR_UNKNOWN_VALUE, NULL,
                   "unknown command \"%s\"; meshmill --help lists them", arguments[0]);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        describe_program(stderr);
        return EXIT_BAD_CALL;
    }
    struct mm_error err;
    if (run(argv + 1, &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "meshmill: %s\n", err.detail);
    unsigned status = mm_code_status(err.code);
    return status == 400 || status == 404 ? EXIT_BAD_CALL : EXIT_FAILURE;
}
