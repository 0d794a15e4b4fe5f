/* Where randc writes. A regular file appears whole or not at all; anything else is written in
 * place. One output is open at a time. */
#ifndef RD_CLIENT_CLI_OUTPUT_H
#define RD_CLIENT_CLI_OUTPUT_H

#include "core/error.h"

#include <limits.h>
#include <stdbool.h>

typedef struct rd_cli_output {
    int descriptor;
    const char *name;           /* for messages */
    bool is_temporary;          /* it replaces destination when it is finished */
    char destination[PATH_MAX]; /* with symbolic links followed */
} rd_cli_output;

/* NULL and "-" are standard output. Close it even after an error. Errors: SYSTEM. */
randd_status rd_cli_output_open(rd_cli_output *output, const char *path, rd_error *error);
/* Whether a second output to path would replace this one's file, or be replaced by it. */
bool rd_cli_output_conflicts(const rd_cli_output *output, const char *path);
/* Gives END when the reader has left. Errors: SYSTEM. */
randd_status rd_cli_output_write(rd_cli_output *output, const void *data, size_t bytes,
                                 rd_error *error);
/* Renames a temporary file to its destination. Errors: SYSTEM. */
randd_status rd_cli_output_finish(rd_cli_output *output, rd_error *error);
/* Discards a temporary file that was not finished. */
void rd_cli_output_close(rd_cli_output *output);

#endif
