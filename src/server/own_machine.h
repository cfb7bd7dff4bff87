/* Who --open-uploads lets write: programs and pages on the server's own machine. */
#ifndef MM_SERVER_OWN_MACHINE_H
#define MM_SERVER_OWN_MACHINE_H

#include "server/exchange.h"

/* Else sets the exchange's error. */
bool mm_is_from_own_machine(struct mm_exchange *exchange);

#endif
