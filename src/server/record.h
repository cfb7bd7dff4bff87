/* What is kept of a request once it has ended: its counts in the metrics, and its line in the log.
 */
#ifndef MM_SERVER_RECORD_H
#define MM_SERVER_RECORD_H

#include "server/exchange.h"

void mm_record_request(const struct mm_exchange *exchange, bool completed);

#endif
