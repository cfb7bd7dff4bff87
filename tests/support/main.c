#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 120 };

static SRunner *runner;

static Suite *suite_of(const char *file)
{
    static char names[256][64];
    static size_t count;
    static const char *last_file;
    static Suite *suite;
    if (last_file && strcmp(file, last_file) == 0)
        return suite;
    if (count == sizeof names / sizeof names[0])
        abort();
    const char *base = strrchr(file, '/') + 1;
    snprintf(names[count], sizeof names[count], "%.*s", (int)strcspn(base, "."), base);
    suite = suite_create(names[count++]);
    last_file = file;
    if (!runner)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, suite);
    return suite;
}

void unit_register(const char *file, const TTest *test, int repeats)
{
    const char *chosen = getenv("UNIT_FILES");
    if (chosen && !strstr(chosen, strrchr(file, '/')))
        return;
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test(test_case, test, 0, repeats);
    suite_add_tcase(suite_of(file), test_case);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    printf("unit: %d passed, %d failed\n", run - failed, failed);
    fflush(stdout); /* LeakSanitizer may end the process before exit() does this */
    return failed || !run ? EXIT_FAILURE : EXIT_SUCCESS;
}
