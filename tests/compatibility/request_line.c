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

/* Reads numbers as this type, and repeats them to make length. */
static void parse_elements(char *text, randd_param_type type, void *out, size_t length)
{
    const size_t bytes = type == RANDD_PARAM_ARRAY_F32 || type == RANDD_PARAM_ARRAY_I32 ? 4 : 8;
    size_t count = 0;
    for (; text && *text && count < length; count++) {
        const char *number = strsep(&text, ",");
        if (type == RANDD_PARAM_ARRAY)
            ((double *)out)[count] = strtod(number, NULL);
        else if (type == RANDD_PARAM_ARRAY_F32)
            ((float *)out)[count] = (float)strtod(number, NULL);
        else if (type == RANDD_PARAM_ARRAY_I32)
            ((int32_t *)out)[count] = (int32_t)strtol(number, NULL, 10);
        else
            ((uint64_t *)out)[count] = strtoull(number, NULL, 10);
    }
    for (size_t i = count; count && i < length; i++)
        memcpy((char *)out + i * bytes, (char *)out + (i - count) * bytes, bytes);
}

/* Frees what the last request had there. */
static void *renew(void **memory, size_t count)
{
    free(*memory);
    *memory = calloc(count + 1, sizeof(uint64_t));
    if (!*memory)
        errx(1, "out of memory");
    return *memory;
}

static randd_param parse_per_value(char *text, const randd_request *request)
{
    static const char *const types[] = {"f64", "f32", "i32", "i64", "u64"};
    static void *arrays[MAX_PARAMETERS];
    randd_param param = {strsep(&text, "="), RANDD_PARAM_ARRAY, .length = request_values(request)};
    const char *type = strsep(&text, ":");
    while (strcmp(type, types[param.type - RANDD_PARAM_ARRAY]) != 0)
        if (param.type++ == RANDD_PARAM_ARRAY_U64)
            errx(1, "no elements have the type %s", type);
    void *array = renew(&arrays[request->param_count], param.length);
    parse_elements(text, param.type, array, param.length);
    param.value.elements = array;
    return param;
}

static void parse_ids(char *text, randd_request *request)
{
    static void *ids;
    request->stream_ids = renew(&ids, request->streams);
    request->stream_id_count = request->streams;
    parse_elements(text, RANDD_PARAM_ARRAY_U64, ids, request->streams);
}

static void parse_box(char *text, randd_request *request)
{
    static randd_axis box[RANDD_MAX_AXES];
    for (request->box = box; *text && request->axes < RANDD_MAX_AXES; request->axes++) {
        box[request->axes].length = strtoull(text + (*text == ','), &text, 10);
        box[request->axes].start = strtoull(text + 1, &text, 10);
        box[request->axes].stop = strtoull(text + 1, &text, 10);
    }
}

size_t request_values(const randd_request *request)
{
    size_t values = request->axes ? 1 : request->count;
    for (size_t i = 0; i < request->axes; i++)
        values *= request->box[i].stop - request->box[i].start;
    return values * (request->streams || request->stream_ids ? request->streams : 1);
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
    while (line && request.param_count < MAX_PARAMETERS) {
        char *field = next_field(&line);
        if (strncmp(field, "--ids=", 6) == 0) {
            parse_ids(field + 6, &request);
        } else if (strncmp(field, "--box=", 6) == 0) {
            parse_box(field + 6, &request);
        } else if (strcmp(field, "--epochs") == 0) {
            request.flags |= RANDD_EPOCHS;
        } else {
            params[request.param_count] = strchr(field, ':') ? parse_per_value(field, &request)
                                                             : parse_param(field, &elements_used);
            request.param_count++;
        }
    }
    return request;
}
