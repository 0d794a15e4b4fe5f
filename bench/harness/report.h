/* The table on standard output, and the JSON file. */
#ifndef RD_BENCH_REPORT_H
#define RD_BENCH_REPORT_H

#include "bench/harness/row.h"

void rd_report_open(int argc, char **argv);
void rd_report_row(const rd_row *row, const rd_row_result *result, double seconds);
void rd_report_close(void);

#endif
