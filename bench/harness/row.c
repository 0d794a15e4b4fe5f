#include "bench/harness/row.h"

#include "bench/harness/failure.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rd_row table[512];
static size_t table_length;

void rd_add_row(rd_row row)
{
    if (table_length == RD_LENGTH(table))
        rd_fail_row("too many rows");
    if (!row.unit)
        row.unit = "GB/s";
    table[table_length++] = row;
}

void rd_add_rows(const rd_row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rd_add_row(rows[i]);
}

const rd_row *rd_rows(size_t *count)
{
    *count = table_length;
    return table;
}

bool rd_matches(const char *pattern, const rd_row *row)
{
    return strcmp(pattern, "added") == 0 ? row->added
                                         : fnmatch(pattern, row->name, FNM_LEADING_DIR) == 0;
}

static bool any_matches(const rd_words *patterns, const rd_row *row)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (rd_matches(patterns->items[i], row))
            return true;
    return false;
}

bool rd_is_chosen(const rd_row *row)
{
    return (rd_bench.chosen.count == 0 || any_matches(&rd_bench.chosen, row)) &&
           !any_matches(&rd_bench.skipped, row);
}

const char *rd_size_text(uint64_t bytes, const char *gap)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    static char text[32];
    unsigned power = (unsigned)__builtin_ctzll(bytes) / 10;
    snprintf(text, sizeof text, "%u%s%s", (unsigned)(bytes >> 10 * power), gap, units[power]);
    return text;
}

void rd_record(rd_figures *figures, double figure)
{
    if (figures->count == RD_MAX_REPEATS)
        rd_fail_row("too many repeats");
    figures->repeats[figures->count++] = figure;
}

void rd_note(rd_figures *figures, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figures->note, sizeof figures->note, format, arguments);
    va_end(arguments);
}

void rd_mark_missing(rd_figures *figures, const char *reason)
{
    figures->missing = true;
    rd_note(figures, "%s", reason);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double rd_quantile(double *values, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(fraction * (double)count)];
}

double rd_median(const rd_figures *figures)
{
    rd_figures sorted = *figures;
    return rd_quantile(sorted.repeats, sorted.count, 0.5);
}
