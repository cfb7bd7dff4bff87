#include "server/own_machine.h"
#include "support/unit.h"

#include <stdio.h>

static bool admits(const char *peer)
{
    struct mm_exchange exchange = {.headers.host = "localhost"};
    snprintf(exchange.peer, sizeof exchange.peer, "%s", peer);
    bool admitted = mm_is_from_own_machine(&exchange);
    ck_assert_int_eq(exchange.error.code, admitted ? MM_OK : MM_ERR_FORBIDDEN);
    return admitted;
}

TEST(another_machine_is_refused_whatever_host_it_names)
{
    ck_assert(admits("127.0.0.1") && admits("127.8.0.2") && admits("unix"));
    ck_assert(admits("::1") && admits("::ffff:127.0.0.1"));
    ck_assert(!admits("192.0.2.127") && !admits("2001:db8::1") && !admits("::ffff:192.0.2.1"));
}
