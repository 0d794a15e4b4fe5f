#include "client/cli/progress.h"

#include "core/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    FIRST_SHOWING_MS = 1000,
    BAR_WIDTH = 24,
    LINE_BYTES = 80
};

#define ERASE_REST "\033[K"

void rd_progress_begin(rd_progress *progress, uint64_t total, int values_descriptor)
{
    rd_time now = rd_now();
    *progress = (rd_progress){.wanted = isatty(STDERR_FILENO) && !isatty(values_descriptor),
                              .total = total,
                              .began = now,
                              .next_showing = now + FIRST_SHOWING_MS};
}

static void append_amount(char *line, double amount, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t thousands = 0;
    for (; amount >= 999.5; thousands++)
        amount /= 1000;
    rd_text_append(line, LINE_BYTES, "%.3g%s %s", amount, prefixes[thousands], unit);
}

/* The bar must fit on one line, or the next update could not overwrite it. */
static int usable_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1
                                                                       : LINE_BYTES;
}

void rd_progress_update(rd_progress *progress, uint64_t done)
{
    if (!progress->wanted)
        return;
    rd_time now = rd_now();
    if (now < progress->next_showing)
        return;
    progress->next_showing = now + RD_PROGRESS_TICK_MS;
    progress->showing = true;

    char line[LINE_BYTES] = "";
    double rate = 1000 * (double)done / (double)(now - progress->began);
    if (progress->total) {
        double fraction = (double)done / (double)progress->total;
        rd_text_append(line, sizeof line, "[");
        for (int i = 1; i <= BAR_WIDTH; i++)
            rd_text_append(line, sizeof line, "%c", i <= fraction * BAR_WIDTH ? '#' : '-');
        rd_text_append(line, sizeof line, "] %3d%%  ", (int)(fraction * 100));
    }
    append_amount(line, (double)done, "values, ");
    append_amount(line, rate, "a second");
    if (progress->total && done)
        rd_text_append(line, sizeof line, ", %.0f s left", (double)(progress->total - done) / rate);
    fprintf(stderr, "\r%.*s" ERASE_REST, usable_columns(), line);
}

void rd_progress_erase(rd_progress *progress)
{
    if (progress->showing)
        fputs("\r" ERASE_REST, stderr);
    progress->showing = false;
}
