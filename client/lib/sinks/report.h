/* A daemon's report on its GPUs and tenants, as the structs of <randd.h>. */
#ifndef RD_CLIENT_SINKS_REPORT_H
#define RD_CLIENT_SINKS_REPORT_H

#include "core/error.h"
#include "proto/arena.h"

#include <randd.pb-c.h>

typedef struct rd_report {
    randd_report shown;
    rd_arena arena; /* which shown points into; the owner releases it */
} rd_report;

/* Replaces what it held. Errors: NO_MEMORY, PROTOCOL. */
randd_status rd_report_set(rd_report *report, const char *address, const Randd__Report *sent,
                           rd_error *error);

#endif
