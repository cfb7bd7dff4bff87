/* Serves the embedded files: the playground and client.js. */
#ifndef MM_SERVER_SITE_H
#define MM_SERVER_SITE_H

#include "server/exchange.h"

bool mm_site_answer(struct mm_exchange *exchange);

#endif
