/* Builds messages and listings in a fixed buffer, cutting what does not fit. */
#ifndef RD_CORE_TEXT_H
#define RD_CORE_TEXT_H

#include <stddef.h>

void rd_text_append(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Appends item to a comma list. */
void rd_text_append_item(char *list, size_t capacity, const char *item);
/* Appends the fewest digits that identify value, with a decimal point in any locale. */
void rd_text_append_real(char *text, size_t capacity, double value);

#endif
