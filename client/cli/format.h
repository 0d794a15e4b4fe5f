/* Values as text, CSV, raw bytes or a NumPy file. */
#ifndef RD_CLIENT_CLI_FORMAT_H
#define RD_CLIENT_CLI_FORMAT_H

#include "client/cli/heading.h"
#include "client/cli/output.h"
#include "client/cli/shape.h"
#include "core/dtype.h"

typedef enum rd_format {
    RD_FORMAT_TEXT,
    RD_FORMAT_CSV,
    RD_FORMAT_RAW,
    RD_FORMAT_NPY,
    RD_FORMAT_COUNT
} rd_format;

typedef struct rd_formatter {
    rd_format format;
    rd_dtype dtype;
    rd_shape shape; /* without a vector's axis */
    size_t dims;
    bool is_vector;
    rd_heading heading; /* borrowed; a table's line has a value for each name */
    size_t threads;     /* that may share the making of text */
    char *text;         /* allocated on first use, and freed by the caller */
} rd_formatter;

/* Ignores letter case. Leaves format unchanged if there is none of that name. */
bool rd_format_find(const char *name, rd_format *format);
/* Whether a file's suffix, such as gz or parquet, names a format other than plain text. */
bool rd_suffix_implies_other_format(const char *suffix);

static inline bool rd_format_is_binary(rd_format format)
{
    return format == RD_FORMAT_RAW || format == RD_FORMAT_NPY;
}

/* A block holds whole lines. Both give the status of rd_cli_output_write, or NO_MEMORY. */
randd_status rd_format_header(const rd_formatter *formatter, rd_cli_output *output,
                              rd_error *error);
randd_status rd_format_block(rd_formatter *formatter, const randd_block *block,
                             rd_cli_output *output, rd_error *error);

#endif
