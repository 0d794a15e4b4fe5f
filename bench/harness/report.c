#include "bench/harness/report.h"

#include "bench/harness/failure.h"
#include "bench/harness/host.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

typedef enum verdict {
    MET,
    MISSED,
    MEASURED,
    MISSING,
    FAILED,
    VERDICTS
} verdict;

enum {
    CELL_BYTES = 32
};

static const char *const verdict_names[VERDICTS] = {"met", "MISSED", "measured", "missing",
                                                    "FAILED"};
static const char layout[] = "%-34s %9s %9s %-8s %8s  %-12s %-8s %s\n";

static json_t *document;
static unsigned tally[VERDICTS];
static double total_seconds;

static bool bounds_ratio(rd_target target)
{
    return target.kind == RD_RATIO_AT_LEAST || target.kind == RD_RATIO_AT_MOST;
}

static bool is_lower_bound(rd_target target)
{
    return target.kind == RD_RATIO_AT_LEAST || target.kind == RD_FIGURE_AT_LEAST;
}

static double ratio_of(const rd_row_result *result)
{
    return rd_median(&result->subject) / rd_median(&result->peer);
}

static verdict judge(const rd_row_result *result)
{
    if (result->error[0])
        return FAILED;
    if (result->subject.missing || result->peer.missing)
        return MISSING;
    rd_target target = result->target;
    if (target.kind == RD_NO_TARGET)
        return MEASURED;
    double value = bounds_ratio(target) ? ratio_of(result) : rd_median(&result->subject);
    return (is_lower_bound(target) ? value >= target.bound : value <= target.bound) ? MET : MISSED;
}

static const char *number_cell(char cell[CELL_BYTES], double value)
{
    snprintf(cell, CELL_BYTES, value >= 1000 ? "%.0f" : "%.3g", value);
    return isfinite(value) ? cell : "-";
}

static const char *target_cell(char cell[CELL_BYTES], const rd_row *row, rd_target target)
{
    snprintf(cell, CELL_BYTES, "%s %g%s%s", is_lower_bound(target) ? ">=" : "<=", target.bound,
             bounds_ratio(target) ? "x" : " ", bounds_ratio(target) ? "" : row->unit);
    return target.kind == RD_NO_TARGET ? "" : cell;
}

static void print_row(const rd_row *row, const rd_row_result *result, const char *target)
{
    char remarks[4 * RD_NOTE_BYTES];
    const char *own = result->error[0] ? result->error : result->subject.note;
    const char *other = result->peer.note;
    bool compared = result->peer.count || result->peer.missing;
    snprintf(remarks, sizeof remarks, "%s%s%s%s%s", own, *own && compared ? "; " : "",
             compared ? row->against : "", *other ? ": " : "", other);
    char cells[3][CELL_BYTES];
    printf(layout, row->name, number_cell(cells[0], rd_median(&result->subject)),
           number_cell(cells[1], rd_median(&result->peer)), row->unit,
           number_cell(cells[2], ratio_of(result)), target, verdict_names[judge(result)], remarks);
    fflush(stdout);
}

/* A number that is not finite becomes null. */
static json_t *figures_json(const rd_figures *figures)
{
    json_t *repeats = json_array();
    for (unsigned i = 0; i < figures->count; i++)
        json_array_append_new(repeats, json_real(figures->repeats[i]));
    return json_pack("{s:o?, s:o, s:b, s:o?}", "median", json_real(rd_median(figures)), "repeats",
                     repeats, "missing", figures->missing, "note", json_string(figures->note));
}

static void save(void)
{
    if (rd_bench.json)
        rd_require(
            json_dump_file(document, rd_bench.json, JSON_INDENT(1) | JSON_REAL_PRECISION(5)) == 0,
            rd_bench.json);
}

void rd_report_open(int argc, char **argv)
{
    json_t *arguments = json_array();
    for (int i = 1; i < argc; i++)
        json_array_append_new(arguments, json_string(argv[i]));
    char date[CELL_BYTES];
    struct tm parts;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%d", gmtime_r(&now, &parts));
    json_t *host = rd_describe_host();
    document =
        json_pack("{s:s, s:s, s:o, s:b, s:o, s:[]}", "version", randd_version(), "date", date,
                  "arguments", arguments, "quick", rd_bench.quick, "host", host, "rows");
    save();

    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(host, key, value) printf("%s: %s\n", key, json_string_value(value));
    if (rd_bench.quick)
        printf("A quick run: repeats are short, and most sizes are cut %d-fold.\n",
               RD_QUICK_DIVISOR);
    printf("\n");
    printf(layout, "row", "randd", "against", "unit", "ratio", "target", "verdict", "remarks");
    fflush(stdout);
}

void rd_report_row(const rd_row *row, const rd_row_result *result, double seconds)
{
    char cell[CELL_BYTES];
    const char *target = target_cell(cell, row, result->error[0] ? row->target : result->target);
    print_row(row, result, target);
    tally[judge(result)]++;
    total_seconds += seconds;

    json_t *entry =
        json_pack("{s:s, s:s, s:s?, s:s, s:I, s:i, s:o, s:o, s:o?, s:s, s:s, s:s, s:f}", "name",
                  row->name, "title", row->title, "against", row->against, "unit", row->unit,
                  "bytes", (json_int_t)row->bytes, "clients", (int)row->clients, "subject",
                  figures_json(&result->subject), "peer", figures_json(&result->peer), "ratio",
                  json_real(ratio_of(result)), "target", target, "verdict",
                  verdict_names[judge(result)], "error", result->error, "seconds", seconds);
    if (json_array_append_new(json_object_get(document, "rows"), entry) != 0)
        rd_fail_row("cannot put %s into JSON", row->name);
    save();
}

void rd_report_close(void)
{
    printf("\n");
    for (int i = 0; i < VERDICTS; i++)
        if (tally[i])
            printf("%u %s, ", tally[i], verdict_names[i]);
    printf("in %.0f s\n", total_seconds);
    json_decref(document);
}
