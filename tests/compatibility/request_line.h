/* Reads a request from a line of text. Bad text ends the program. */
#ifndef RD_TESTS_REQUEST_LINE_H
#define RD_TESTS_REQUEST_LINE_H

#include <randd.h>

/* These cut the next field off *line. */
char *next_field(char **line);
uint64_t next_number(char **line);

/* DISTRIBUTION DTYPE ENGINE SEED STREAM STREAMS ORIGIN OFFSET COUNT [--ids=ID,...]
 * [--box=LENGTH:START:STOP,...] [--epochs] [NAME=VALUE]..., where an array has a comma. A VALUE
 * such as f32:1,2,3 is a parameter for each value. Its elements, and ids, repeat as often as
 * needed. The request borrows line, and is valid until the next call. */
randd_request parse_request(char *line);

/* In all its rows. */
size_t request_values(const randd_request *request);

#endif
