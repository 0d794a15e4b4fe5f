/* A daemon's report on standard output: for people, or for scripts. */
#ifndef RD_CLIENT_CLI_REPORT_H
#define RD_CLIENT_CLI_REPORT_H

#include "core/error.h"

void rd_report_print_text(const randd_report *report);
/* Errors: NO_MEMORY. */
randd_status rd_report_print_json(const randd_report *report, rd_error *error);

#endif
