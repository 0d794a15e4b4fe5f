/* Lists of numbers as people type them. */
#ifndef RD_CLIENT_CLI_LIST_H
#define RD_CLIENT_CLI_LIST_H

#include "client/cli/selection.h"

/* Gives text without the spaces, and the one pair of brackets or parentheses, around it. These
 * modify their text in place. */
char *rd_list_unwrap(char *text);
/* Cuts off the next item, without its spaces, or gives NULL. A comma may end the list. */
char *rd_list_next(char **rest);

/* Whether a comma in text may be a decimal comma or a thousands separator of one number. */
bool rd_list_may_be_one_number(const char *text);

/* Reads such as 1,5,9 or [0, 5] into an empty array. Free its memory even after an error. Errors:
 * INVALID, NO_MEMORY. */
randd_status rd_list_parse(char *text, rd_array_use use, rd_array *array, rd_error *error);

/* Sets a 64-bit element of the array's memory to an integer, read exactly. Set them in order: the
 * dtype becomes i64 or u64, as they need. Gives NULL, or what is wrong with the text. */
const char *rd_array_set_whole(rd_array *array, rd_array_use use, size_t index, const char *text);

#endif
