#include "client/cli/parameters.h"

#include "client/cli/array.h"
#include "client/cli/list.h"
#include "client/text/parameter.h"
#include "core/catalogue.h"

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

static void warn(const char *label, const char *source, const char *warning)
{
    char line[2 * RD_MESSAGE_BYTES];
    snprintf(line, sizeof line, "%.60s@%.400s: %s", label, source, warning);
    rd_make_printable(line);
    fprintf(stderr, "randc: %s\n", line);
}

/* label is what stands before the @. */
static randd_status read_file(const char *label, const char *source, rd_selection selection,
                              rd_given_array *given, rd_error *error)
{
    char path[PATH_MAX];
    selection.column = split_column(source, path);
    rd_input *input = &given->input;
    rd_error cause;
    randd_status status = rd_input_open(input, selection.column ? path : source,
                                        rd_use_is_unbounded(selection.use), &cause);
    if (status == RANDD_OK)
        status = rd_array_parse(input->bytes, input->size, &selection, &given->array, &cause);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s@%.200s: %s", label, source, cause.message);
    if (given->array.memory)
        rd_input_close(input);
    if (*given->array.warning)
        warn(label, source, given->array.warning);
    return RANDD_OK;
}

static randd_status read_array(const char *name, char *value, rd_selection selection,
                               rd_given_array *given, rd_error *error)
{
    given->use = selection.use;
    char label[RD_MESSAGE_BYTES];
    snprintf(label, sizeof label, "%s%c", name, selection.use == RD_USE_IDS ? ' ' : '=');
    if (*value == '@')
        return read_file(label, value + 1, selection, given, error);
    if (!strpbrk(value, ",[(") && strchr(value, '.') && access(value, F_OK) == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "to read a file, write %s@%.200s", label, value);
    rd_error cause;
    randd_status status = rd_list_parse(value, selection.use, &given->array, &cause);
    return status == RANDD_OK ? RANDD_OK : rd_fail(error, status, "%s: %s", name, cause.message);
}

randd_status rd_stream_ids_read(rd_given_array *ids, char *text, rd_error *error)
{
    return read_array("--stream-ids", text, (rd_selection){.use = RD_USE_IDS}, ids, error);
}

/* Where this release knows of no parameter for each value, the library or the server refuses. */
static rd_array_use use_of(const randd_request *request, const char *name)
{
    const rd_distribution *known = rd_catalogue_find(request->distribution, NULL, NULL);
    if (!known || !rd_takes_arrays(known))
        return strcmp(name, "cov") == 0      ? RD_USE_MATRIX
               : strcmp(name, "colors") == 0 ? RD_USE_COUNTS
                                             : RD_USE_LIST;
    const rd_parameter *parameter = &known->parameters[rd_parameter_index(known->parameters, name)];
    if (!parameter->name || parameter->type == RD_WORD)
        return RD_USE_LIST;
    return parameter->type == RD_INTEGER ? RD_USE_INTEGERS : RD_USE_REALS;
}

/* Several columns of text are all read only where the command says what shape they must have. */
static rd_selection select_for(rd_array_use use, const rd_arrangement *arrangement)
{
    rd_selection selection = {.use = use};
    rd_shape shape = rd_arrangement_stream_shape(arrangement);
    if (shape.rank == 1)
        shape = rd_arrangement_shape(arrangement);
    bool is_table = arrangement->heading.count && arrangement->box.rank < 2;
    if (rd_use_is_per_value(use) && shape.rank == 2 && (arrangement->has_count || is_table)) {
        selection.grid_height = arrangement->has_count ? shape.lengths[0] : 0;
        selection.grid_width = shape.lengths[1];
        selection.grid_names = is_table ? arrangement->heading.names : NULL;
    }
    return selection;
}

static randd_param param_of(const char *name, const rd_array *array)
{
    static const randd_param_type types[RD_DTYPE_END] = {[RD_F64] = RANDD_PARAM_ARRAY,
                                                         [RD_F32] = RANDD_PARAM_ARRAY_F32,
                                                         [RD_I32] = RANDD_PARAM_ARRAY_I32,
                                                         [RD_I64] = RANDD_PARAM_ARRAY_I64,
                                                         [RD_U64] = RANDD_PARAM_ARRAY_U64};
    return (randd_param){name, types[array->dtype], {.elements = array->data}, array->length};
}

static randd_status read_one(char *word, const randd_request *request,
                             const rd_arrangement *arrangement, randd_param *param,
                             rd_given_array *given, rd_error *error)
{
    char *value = strchr(word, '=');
    if (!value || value == word)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "'%.60s' is not a parameter: write NAME=VALUE, with no spaces", word);
    *value++ = '\0';
    if (*value != '@' && *value != '[' && !strchr(value, ','))
        return rd_parameter_read(word, value, param, error);
    randd_status status =
        read_array(word, value, select_for(use_of(request, word), arrangement), given, error);
    *param = param_of(word, &given->array);
    return status;
}

randd_status rd_parameters_read(rd_parameters *parameters, char **words, size_t count,
                                const randd_request *request, const rd_arrangement *arrangement,
                                rd_error *error)
{
    *parameters = (rd_parameters){calloc(count + 1, sizeof *parameters->params),
                                  calloc(count + 1, sizeof *parameters->arrays), 0};
    if (!parameters->params || !parameters->arrays)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    parameters->count = count;
    for (size_t i = 0; i < count; i++)
        if (read_one(words[i], request, arrangement, &parameters->params[i], &parameters->arrays[i],
                     error) != RANDD_OK)
            return error->status;
    return RANDD_OK;
}

void rd_given_array_release(rd_given_array *given)
{
    rd_input_close(&given->input);
    free(given->array.memory);
    free(given->expanded);
}

void rd_parameters_release(rd_parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++)
        rd_given_array_release(&parameters->arrays[i]);
    free(parameters->arrays);
    free(parameters->params);
}
