/* A name is the last column of its table, so that it is never cut, and neither its width nor the
 * direction of its script can move the numbers. */
#include "client/cli/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_COLUMNS = 9,
    CELL_BYTES = 32
};

/* Its rows are put twice: first to measure the columns, and then to print them. */
typedef struct table {
    bool printing;
    size_t column;
    int widths[MAX_COLUMNS];
} table;

typedef enum alignment {
    LEFT = -1,
    RIGHT = 1
} alignment;

__attribute__((format(printf, 3, 4))) static void put(table *out, alignment side,
                                                      const char *format, ...)
{
    char cell[CELL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    /* The cut may have split a character. */
    rd_make_printable(cell);
    int *width = &out->widths[out->column++], length = (int)strlen(cell);
    if (out->printing)
        printf("%*s  ", side * *width, cell);
    else if (length > *width)
        *width = length;
}

static void put_real(table *out, double value, int decimals)
{
    put(out, RIGHT, value < 1e9 ? "%.*f" : "%.*e", decimals, value);
}

static void put_headings(table *out, const char *const *headings)
{
    for (; *headings; headings++)
        put(out, RIGHT, "%s", *headings);
}

static void end_row(table *out, const char *name)
{
    if (out->printing)
        puts(name);
    out->column = 0;
}

static void put_gpus(table *out, const randd_report *report)
{
    put_headings(out, (const char *[]){"GPU", "LOAD", "MEMORY MB", "STAGING MB", NULL});
    put(out, LEFT, "STATE");
    end_row(out, "NAME");
    for (const randd_gpu_report *const *each = report->gpus; *each; each++) {
        const randd_gpu_report *gpu = *each;
        put(out, RIGHT, "%" PRIu32, gpu->index);
        put(out, RIGHT, "%.0f%%", gpu->load * 100);
        put_real(out, (double)gpu->memory_bytes / 1e6, 0);
        put_real(out, (double)gpu->staging_bytes / 1e6, 0);
        put(out, LEFT, "%s", gpu->state);
        if (out->printing)
            printf("%s, ", gpu->name);
        end_row(out, gpu->uuid);
    }
}

static void put_tenants(table *out, const randd_report *report)
{
    put_headings(out, (const char *[]){"CONNS", "REQUESTS", "HOST MB", "GPU MB", "GB/s", "CORES",
                                       "GPU TIME", NULL});
    put(out, LEFT, "KIND");
    end_row(out, "TENANT");
    for (const randd_tenant_report *const *each = report->tenants; *each; each++) {
        const randd_tenant_report *tenant = *each;
        put(out, RIGHT, "%" PRIu64, tenant->connections);
        put(out, RIGHT, "%" PRIu64, tenant->requests);
        put_real(out, (double)tenant->host_bytes / 1e6, 1);
        put_real(out, (double)tenant->gpu_bytes / 1e6, 1);
        put_real(out, tenant->bytes_per_second / 1e9, 3);
        put_real(out, tenant->cpu_load, 2);
        put(out, RIGHT, "%.0f%%", tenant->gpu_share * 100);
        put(out, LEFT, "%s", tenant->kind);
        end_row(out, tenant->name);
    }
}

static void print_table(void (*put_rows)(table *, const randd_report *), const randd_report *report)
{
    table out = {0};
    put_rows(&out, report);
    out.printing = true;
    putchar('\n');
    put_rows(&out, report);
}

void rd_report_print_text(const randd_report *report)
{
    printf("server:  %s\nbackend: %s\n", report->server, report->backend);
    if (*report->gpus)
        print_table(put_gpus, report);
    print_table(put_tenants, report);
    if (report->omitted_tenants)
        printf("\nLess busy tenants that are not shown: %" PRIu64 "\n", report->omitted_tenants);
    if (!report->is_operator)
        puts("\nYou see only your own row. Root and the daemon's user see all, on a Unix socket.");
}
