/* The check of a request's arrays. No value is made until it has passed, so on one thread it would
 * bound what a client's threads can gain. */
#ifndef RD_CLIENT_SOURCES_CHECK_H
#define RD_CLIENT_SOURCES_CHECK_H

#include "core/cpu/generate.h"

/* rd_check_arrays, on up to this many threads, which have ended on return. */
randd_status rd_check_arrays_on_threads(const rd_plan *plan, rd_isa isa, size_t threads,
                                        rd_error *error);

#endif
