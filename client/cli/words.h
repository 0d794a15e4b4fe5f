/* Tells names from numbers, including missing and misspelt ones. Text ends at a NUL. */
#ifndef RD_CLIENT_CLI_WORDS_H
#define RD_CLIENT_CLI_WORDS_H

#include <stdbool.h>
#include <stddef.h>

#define RD_DIGITS "0123456789"

static inline bool rd_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* words ends with NULL. Letter case does not count. */
bool rd_is_one_of(const char *text, const char *const *words);
bool rd_has_letter(const char *text);
/* Whether text is digits alone. */
bool rd_is_whole(const char *text);
/* Whether text, up to the next blank, separator or line break, is spelt like a number. */
bool rd_starts_with_number(const char *text);
/* Whether the # at text starts a spreadsheet's error, in any language, and not a comment. */
bool rd_is_spreadsheet_error(const char *text, bool starts_line);
/* Whether a line is a title or a header: no part of it may be a number. */
bool rd_is_heading(const char *line);
/* Whether a cell that is not a number is a name, and not a number that is missing or misspelt. */
bool rd_is_name(const char *cell, bool in_first_column);

#endif
