/* Numbers in a text file, as people and their programs save them. */
#ifndef RD_CLIENT_CLI_TABLE_TABLE_H
#define RD_CLIENT_CLI_TABLE_TABLE_H

#include "client/cli/selection.h"

/* Fills an empty array, and modifies text in place. Free its memory even after an error. Errors:
 * INVALID, NO_MEMORY. */
randd_status rd_table_parse(char *text, const rd_selection *selection, rd_array *array,
                            rd_error *error);

#endif
