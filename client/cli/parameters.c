#include "client/cli/parameters.h"

#include "client/cli/input.h"
#include "client/cli/weights.h"
#include "client/text/parameter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static randd_status read_file(const char *name, const char *path, randd_param *param,
                              rd_error *error)
{
    char *text = NULL;
    rd_weights weights;
    rd_error cause;
    randd_status status = rd_input_read(path, &text, &cause);
    /* Anywhere else, a table is more likely to hold labels beside the numbers. */
    bool is_matrix = strcmp(name, "cov") == 0;
    if (status == RANDD_OK)
        status = rd_weights_parse(text, is_matrix, &weights, &cause);
    free(text);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s=@%.200s: %s", name, path, cause.message);
    if (weights.doubtful_line)
        fprintf(stderr, "randc: %s=@%s: skipped line %zu as a header, and read %zu numbers\n", name,
                path, weights.doubtful_line, weights.length);
    *param = randd_param_array(name, weights.values, weights.length);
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
