/* One line of the table: what to measure, and what came of it. */
#ifndef RD_BENCH_ROW_H
#define RD_BENCH_ROW_H

#include "bench/harness/options.h"

#include <randd.h>

enum {
    RD_MAX_REPEATS = 15,
    RD_NOTE_BYTES = 512
};

typedef enum rd_target_kind {
    RD_NO_TARGET,
    RD_RATIO_AT_LEAST,
    RD_RATIO_AT_MOST,
    RD_FIGURE_AT_LEAST,
    RD_FIGURE_AT_MOST
} rd_target_kind;

typedef struct rd_target {
    rd_target_kind kind;
    double bound;
} rd_target;

/* What a row of separate calls reports. */
typedef enum rd_statistic {
    RD_THROUGHPUT,
    RD_NANOSECONDS_PER_F64,
    RD_MEDIAN_MICROSECONDS,
    RD_P99_MICROSECONDS
} rd_statistic;

typedef struct rd_figures {
    double repeats[RD_MAX_REPEATS];
    unsigned count;
    char note[RD_NOTE_BYTES]; /* how it ran, or why it is missing */
    bool missing;
} rd_figures;

/* Plain data, because it crosses a pipe. */
typedef struct rd_row_result {
    rd_figures subject, peer;
    rd_target target; /* the row's, unless the host calls for another */
    char error[RD_NOTE_BYTES];
} rd_row_result;

typedef struct rd_row rd_row;

struct rd_row {
    const char *name; /* GROUP/ROW */
    const char *title;
    const char *against; /* NULL: the figure stands alone */
    const char *unit;    /* NULL: GB/s */
    rd_target target;
    void (*measure)(const rd_row *row, rd_row_result *result);
    double slice;             /* seconds in one repeat; 0: the usual */
    unsigned repeats;         /* 0: the usual */
    unsigned extra_deadlines; /* its time limit is 1 + this many deadlines */
    bool added;               /* release 1.0.0 lacks its distribution or engine */

    /* Arguments for measure. */
    const char *work; /* see rd_work_parse */
    uint64_t bytes;   /* of one request */
    unsigned growth;  /* times the size of the job that it is set against */
    unsigned clients;
    unsigned kind;
    randd_transport transport;
    rd_statistic statistic;
    bool tcp;
};

void rd_add_row(rd_row row);
void rd_add_rows(const rd_row *rows, size_t count);
/* All that were added, in order. */
const rd_row *rd_rows(size_t *count);

/* A pattern is a group, a row, a shell glob or "added". */
bool rd_matches(const char *pattern, const rd_row *row);
bool rd_is_chosen(const rd_row *row);

/* A power of two as "64" gap "KiB", for a row's name or title. Valid until the next call. */
const char *rd_size_text(uint64_t bytes, const char *gap);

void rd_record(rd_figures *figures, double figure);
void rd_note(rd_figures *figures, const char *format, ...) __attribute__((format(printf, 2, 3)));
void rd_mark_missing(rd_figures *figures, const char *reason);

/* NaN with no repeats. */
double rd_median(const rd_figures *figures);
/* Sorts values. */
double rd_quantile(double *values, size_t count, double fraction);

#endif
