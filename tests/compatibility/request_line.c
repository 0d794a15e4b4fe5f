#include "tests/compatibility/request_line.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARAMETERS = 8,
    MAX_ELEMENTS = 1 << 21 /* of all a request's arrays */
};

static double elements[MAX_ELEMENTS];

char *next_field(char **line)
{
    if (!*line)
        errx(1, "a line has too few fields");
    return strsep(line, " ");
}

uint64_t next_number(char **line)
{
    return strtoull(next_field(line), NULL, 10);
}

static randd_param parse_param(char *text, size_t *elements_used)
{
    randd_param param = {.name = strsep(&text, "=")};
    if (!text)
        errx(1, "a parameter has no value");
    if (strchr(text, ',')) {
        param.type = RANDD_PARAM_ARRAY;
        param.value.array = elements + *elements_used;
        for (; text && *text; param.length++) {
            if (*elements_used == MAX_ELEMENTS)
                errx(1, "the arrays are too long");
            elements[(*elements_used)++] = strtod(strsep(&text, ","), NULL);
        }
    } else if (isalpha((unsigned char)*text) && strcmp(text, "inf") != 0) {
        param.type = RANDD_PARAM_WORD;
        param.value.word = text;
    } else if (strpbrk(text, ".ei")) {
        param.type = RANDD_PARAM_REAL;
        param.value.real = strtod(text, NULL);
    } else {
        param.type = *text == '-' ? RANDD_PARAM_INT : RANDD_PARAM_UINT;
        param.value.unsigned_integer = strtoull(text, NULL, 10);
    }
    return param;
}

randd_request parse_request(char *line)
{
    static randd_param params[MAX_PARAMETERS];
    randd_request request = {.size = sizeof request, .params = params};
    request.distribution = next_field(&line);
    request.dtype = next_field(&line);
    request.engine = next_field(&line);
    request.seed = next_number(&line);
    request.stream = next_number(&line);
    request.streams = next_number(&line);
    request.origin = next_number(&line);
    request.offset = next_number(&line);
    request.count = next_number(&line);
    size_t elements_used = 0;
    while (line && request.param_count < MAX_PARAMETERS)
        params[request.param_count++] = parse_param(next_field(&line), &elements_used);
    return request;
}
