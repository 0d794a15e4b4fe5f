#include "client/cli/parameters.h"

#include "client/cli/array.h"
#include "client/cli/input.h"
#include "client/text/parameter.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_file(const char *path)
{
    return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

/* Gives the COLUMN of FILE:COLUMN, or NULL. Both may hold colons, so FILE is the longest prefix
 * that names an existing file. */
static const char *split_column(const char *source, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", source);
    while (!is_file(path)) {
        char *colon = strrchr(path, ':');
        if (!colon)
            return NULL;
        *colon = '\0';
    }
    return source[strlen(path)] == ':' ? source + strlen(path) + 1 : NULL;
}

static void warn(const char *name, const char *source, const char *warning)
{
    char line[2 * RD_MESSAGE_BYTES];
    snprintf(line, sizeof line, "%.60s=@%.400s: %s", name, source, warning);
    rd_make_printable(line);
    fprintf(stderr, "randc: %s\n", line);
}

static randd_status read_file(const char *name, const char *source, randd_param *param,
                              rd_error *error)
{
    char path[PATH_MAX];
    const rd_selection selection = {.column = split_column(source, path),
                                    .is_matrix = strcmp(name, "cov") == 0};
    char *bytes;
    size_t size;
    rd_array array;
    rd_error cause;
    randd_status status = rd_input_read(selection.column ? path : source, &bytes, &size, &cause);
    if (status == RANDD_OK)
        status = rd_array_parse(bytes, size, &selection, &array, &cause);
    free(bytes);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s=@%.200s: %s", name, source, cause.message);
    if (*array.warning)
        warn(name, source, array.warning);
    *param = randd_param_array(name, array.values, array.length);
    return RANDD_OK;
}

static randd_status read_one(char *word, randd_param *param, rd_error *error)
{
    char *value = strchr(word, '=');
    if (!value || value == word)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "'%.60s' is not a parameter: write NAME=VALUE, with no spaces", word);
    *value++ = '\0';
    return *value == '@' ? read_file(word, value + 1, param, error)
                         : rd_parameter_read(word, value, param, error);
}

randd_status rd_parameters_read(randd_request *request, char **words, size_t count, rd_error *error)
{
    if (count == 0)
        return RANDD_OK;
    randd_param *params = calloc(count, sizeof *params);
    if (!params)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    request->params = params;
    request->param_count = count;
    for (size_t i = 0; i < count; i++)
        if (read_one(words[i], &params[i], error) != RANDD_OK)
            return error->status;
    return RANDD_OK;
}

void rd_parameters_release(randd_request *request)
{
    randd_param *params = (randd_param *)request->params;
    for (size_t i = 0; i < request->param_count; i++)
        rd_parameter_release(&params[i]);
    free(params);
}
