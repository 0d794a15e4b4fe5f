/* Values as text, CSV, raw bytes or a NumPy file. */
#ifndef RD_CLIENT_CLI_FORMAT_H
#define RD_CLIENT_CLI_FORMAT_H

#include "client/cli/output.h"

#include "core/dtype.h"

typedef enum rd_format {
    RD_FORMAT_TEXT,
    RD_FORMAT_CSV,
    RD_FORMAT_RAW,
    RD_FORMAT_NPY,
    RD_FORMAT_COUNT
} rd_format;

typedef struct rd_layout {
    rd_format format;
    rd_dtype dtype;
    uint64_t streams;
    uint64_t count;
    size_t dims;
    bool is_vector;
} rd_layout;

/* Ignores letter case. Leaves format unchanged if there is none of that name. */
bool rd_format_find(const char *name, rd_format *format);
/* Whether a file's suffix, such as gz or parquet, names a format other than plain text. */
bool rd_suffix_implies_other_format(const char *suffix);

static inline bool rd_format_is_binary(rd_format format)
{
    return format == RD_FORMAT_RAW || format == RD_FORMAT_NPY;
}

/* Both return the status of rd_cli_output_write. */
randd_status rd_format_header(const rd_layout *layout, rd_cli_output *output, rd_error *error);
randd_status rd_format_block(const rd_layout *layout, const randd_block *block,
                             rd_cli_output *output, rd_error *error);

#endif
