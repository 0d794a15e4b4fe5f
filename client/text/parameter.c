#include "client/text/parameter.h"

#include "client/text/number.h"
#include "core/catalogue.h"

#include <stdlib.h>
#include <string.h>

static randd_status refuse_number(const char *name, const char *text, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "%s: '%.60s' is not a number that fits a double", name,
                   text);
}

/* A comma may end the list: that is how an array of one is spelt. */
static randd_status read_array(char *list, randd_param *param, rd_error *error)
{
    size_t capacity = 1;
    for (const char *at = list; *at; at++)
        capacity += *at == ',';
    double *values = malloc(capacity * sizeof *values);
    if (!values)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for %s", param->name);
    param->type = RANDD_PARAM_ARRAY;
    param->value.array = values;
    while (list && *list) {
        const char *element = strsep(&list, ",");
        if (!rd_read_real(element + strspn(element, " "), &values[param->length++]))
            return refuse_number(param->name, element, error);
    }
    return RANDD_OK;
}

static bool read_integer(const char *text, randd_param *param)
{
    bool negative = *text == '-';
    uint64_t size;
    if (!rd_read_whole(text + (negative || *text == '+'), &size))
        return false;
    /* "-0" is not an integer here, so that it keeps its sign as a real. */
    if (negative && size - 1 > INT64_MAX)
        return false;
    param->type = negative ? RANDD_PARAM_INT : RANDD_PARAM_UINT;
    param->value.unsigned_integer = negative ? 0 - size : size;
    return true;
}

randd_status rd_parameter_read(const char *name, char *value, randd_param *param, rd_error *error)
{
    *param = (randd_param){.name = name, .type = RANDD_PARAM_REAL};
    if (!*value)
        return rd_fail(error, RANDD_ERR_INVALID, "%s has no value", name);
    if (strchr(value, ','))
        return read_array(value, param, error);
    if (read_integer(value, param) || rd_read_real(value, &param->value.real))
        return RANDD_OK;
    if (strchr("0123456789+-.", *value))
        return refuse_number(name, value, error);
    param->type = RANDD_PARAM_WORD;
    param->value.word = value;
    return RANDD_OK;
}

bool rd_asks_for_scalar_points(const randd_request *request)
{
    const rd_engine *engine = rd_engine_find(request->engine);
    const rd_distribution *entry =
        engine && engine->quasi ? rd_catalogue_find(request->distribution, engine, NULL) : NULL;
    bool lacks_dims =
        entry && entry->parameters[rd_parameter_index(entry->parameters, "dims")].name != NULL;
    for (size_t i = 0; lacks_dims && i < request->param_count; i++)
        lacks_dims = strcmp(request->params[i].name, "dims") != 0;
    return lacks_dims;
}

void rd_parameter_release(randd_param *param)
{
    if (param->type == RANDD_PARAM_ARRAY)
        free((void *)param->value.array);
}
