#include "core/arguments.h"

#include "core/names.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_BYTES = 64,
    VALUE_TEXT_BYTES = 256
};

rd_dtype rd_element_dtype(randd_param_type type)
{
    static const rd_dtype dtypes[] = {[RANDD_PARAM_ARRAY] = RD_F64,
                                      [RANDD_PARAM_ARRAY_F32] = RD_F32,
                                      [RANDD_PARAM_ARRAY_I32] = RD_I32,
                                      [RANDD_PARAM_ARRAY_I64] = RD_I64,
                                      [RANDD_PARAM_ARRAY_U64] = RD_U64};
    return (size_t)type < sizeof dtypes / sizeof *dtypes ? dtypes[type] : RD_DTYPE_NONE;
}

typedef struct {
    char text[NAME_BYTES];
} label;

/* A parameter's name, with the index of the element in question. */
static label label_of(const rd_binding *binding, size_t index)
{
    label made = {""};
    rd_text_append(made.text, sizeof made.text, "%s",
                   binding->distribution->parameters[index].name);
    if (binding->position && binding->elements[index].dtype)
        rd_text_append(made.text, sizeof made.text, "[%" PRIu64 "]", *binding->position);
    return made;
}

static bool is_narrowed(const rd_binding *binding, const rd_parameter *parameter)
{
    return rd_dtype_bytes(binding->dtype) <= 4 && rd_bounds_given(parameter->narrow_bounds);
}

static rd_bounds bounds_of(const rd_binding *binding, const rd_parameter *parameter)
{
    return is_narrowed(binding, parameter) ? parameter->narrow_bounds : parameter->bounds;
}

/* problem follows the parameter's name directly, and comes before the bounds for this dtype. */
static randd_status refuse(const rd_binding *binding, size_t index, const char *problem,
                           rd_error *error)
{
    const rd_parameter *parameter = &binding->distribution->parameters[index];
    char range[RD_RANGE_TEXT_BYTES] = "";
    rd_parameter_append_bounds(parameter, bounds_of(binding, parameter), range);
    return rd_fail(error, RANDD_ERR_INVALID, "%s: %s%sits range is: %s",
                   binding->distribution->name, label_of(binding, index).text, problem, range);
}

/* value is what follows the parameter's name. A NULL rule stands for its bounds. */
static randd_status refuse_value(const rd_binding *binding, size_t index, const char *value,
                                 const char *rule, rd_error *error)
{
    const rd_parameter *parameter = &binding->distribution->parameters[index];
    if (rule)
        return rd_fail(error, RANDD_ERR_INVALID, "%s: %s%s is out of range: %s",
                       binding->distribution->name, label_of(binding, index).text, value, rule);
    char problem[VALUE_TEXT_BYTES] = "";
    rd_text_append(problem, sizeof problem, "%s is out of range", value);
    if (is_narrowed(binding, parameter))
        rd_text_append(problem, sizeof problem, " for %s%s",
                       rd_dtype_name(rd_dtype_sampled(binding->dtype)),
                       rd_dtype_is_narrow(binding->dtype) ? " and all narrower dtypes" : "");
    rd_text_append(problem, sizeof problem, "; ");
    return refuse(binding, index, problem, error);
}

static void append_value(const rd_binding *binding, size_t index, char text[VALUE_TEXT_BYTES])
{
    rd_parameter_type type = binding->distribution->parameters[index].type;
    const rd_argument *argument = &binding->arguments[index];
    if (type == RD_ARRAY) {
        rd_text_append(text, VALUE_TEXT_BYTES, " (length %zu)", argument->length);
    } else if (type == RD_INTEGER) {
        rd_text_append(text, VALUE_TEXT_BYTES, "=%s%" PRIu64, argument->negative ? "-" : "",
                       argument->negative ? 0 - argument->integer : argument->integer);
    } else {
        rd_text_append(text, VALUE_TEXT_BYTES, "=");
        rd_text_append_real(text, VALUE_TEXT_BYTES, argument->real);
    }
}

static void append_argument(const rd_binding *binding, size_t index, const char *before,
                            char text[VALUE_TEXT_BYTES])
{
    rd_text_append(text, VALUE_TEXT_BYTES, "%s%s", before, label_of(binding, index).text);
    append_value(binding, index, text);
}

static randd_status refuse_parameter(const rd_binding *binding, size_t index, const char *rule,
                                     rd_error *error)
{
    char value[VALUE_TEXT_BYTES] = "";
    append_value(binding, index, value);
    /* Another parameter's element may be the one to mend. */
    for (size_t other = 0; rule && binding->position && other < RD_MAX_PARAMETERS; other++)
        if (other != index && binding->elements[other].dtype)
            append_argument(binding, other, " with ", value);
    return refuse_value(binding, index, value, rule, error);
}

randd_status rd_arguments_refuse_all(const rd_binding *binding, const char *reason, rd_error *error)
{
    const rd_parameter *parameters = binding->distribution->parameters;
    char list[VALUE_TEXT_BYTES] = "";
    for (size_t index = 0; parameters[index].name; index++)
        if (parameters[index].type != RD_WORD)
            append_argument(binding, index, *list ? ", " : "", list);
    return rd_fail(error, RANDD_ERR_INVALID,
                   "%s: out of range for %s: with %s, %s; use a wider dtype",
                   binding->distribution->name, rd_dtype_name(binding->dtype), list, reason);
}

static randd_status refuse_element(const rd_binding *binding, size_t index, size_t element,
                                   const char *rule, rd_error *error)
{
    size_t columns = binding->distribution->parameters[index].is_matrix ? binding->dims : 0;
    char value[VALUE_TEXT_BYTES] = "";
    if (columns)
        rd_text_append(value, sizeof value, "[%zu]", element / columns);
    rd_text_append(value, sizeof value, "[%zu]=", columns ? element % columns : element);
    rd_text_append_real(value, sizeof value, binding->arguments[index].array[element]);
    return refuse_value(binding, index, value, rule, error);
}

randd_status rd_arguments_refuse(const rd_binding *binding, const rd_choice *choice,
                                 rd_error *error)
{
    size_t index = rd_parameter_index(binding->distribution->parameters, choice->parameter);
    return choice->verdict == RD_BAD_ELEMENT
               ? refuse_element(binding, index, choice->element, choice->rule, error)
               : refuse_parameter(binding, index, choice->rule, error);
}

/* Returns whether the number is a 64-bit integer. */
static bool set_real(rd_argument *argument, double value)
{
    argument->real = value + 0.0; /* -0 and 0 are one address */
    if (!(value >= -0x1p63 && value < 0x1p64) || value != trunc(value))
        return false;
    argument->negative = value < 0;
    argument->integer = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return true;
}

/* Returns whether given is a number, and an integer if one is needed. */
static bool set_number(rd_argument *argument, const randd_param *given, bool needs_integer)
{
    switch (given->type) {
    case RANDD_PARAM_REAL:
        return set_real(argument, given->value.real) || !needs_integer;
    case RANDD_PARAM_INT:
        argument->real = (double)given->value.integer;
        argument->integer = (uint64_t)given->value.integer;
        argument->negative = given->value.integer < 0;
        return true;
    case RANDD_PARAM_UINT:
        argument->real = (double)given->value.unsigned_integer;
        argument->integer = given->value.unsigned_integer;
        return true;
    default:
        return false;
    }
}

static bool set_word(rd_argument *argument, const rd_parameter *parameter, const randd_param *given)
{
    if (given->type != RANDD_PARAM_WORD || !given->value.word)
        return false;
    for (argument->integer = 0; parameter->words[argument->integer]; argument->integer++)
        if (strcmp(parameter->words[argument->integer], given->value.word) == 0)
            return true;
    return false;
}

static bool set_array(rd_argument *argument, const randd_param *given)
{
    if (given->type == RANDD_PARAM_ARRAY) {
        argument->array = given->value.array;
        argument->length = given->length;
        return argument->array || argument->length == 0;
    }
    /* The arguments may yet be moved, so array cannot point at real. */
    argument->length = 1;
    return set_number(argument, given, false);
}

static randd_status refuse_type(const rd_binding *binding, size_t index, const randd_param *given,
                                rd_error *error)
{
    static const char *const expected[] = {[RD_REAL] = "a number",
                                           [RD_INTEGER] = "a 64-bit integer",
                                           [RD_WORD] = "one of its words",
                                           [RD_ARRAY] = "an array of numbers"};
    const rd_parameter *parameter = &binding->distribution->parameters[index];
    rd_names words = {0};
    char problem[VALUE_TEXT_BYTES] = "";
    rd_text_append(problem, sizeof problem, " must be %s", expected[parameter->type]);
    if (given->type == RANDD_PARAM_WORD && given->value.word) {
        rd_text_append(problem, sizeof problem, ", not '%.40s'", given->value.word);
        words.given = given->value.word;
        for (const char *const *word = parameter->words; *word; word++)
            rd_names_add(&words, *word);
    } else if (given->type == RANDD_PARAM_REAL) {
        rd_text_append(problem, sizeof problem, ", not ");
        rd_text_append_real(problem, sizeof problem, given->value.real);
    } else if (rd_element_dtype(given->type) && given->value.elements) {
        rd_text_append(problem, sizeof problem,
                       parameter->type == RD_ARRAY ? " in f64" : ", not an array");
        if (!binding->engine->portable || binding->engine->quasi)
            rd_text_append(problem, sizeof problem, ", with engine %s", binding->engine->name);
    }
    rd_text_append(problem, sizeof problem, "; %s", words.hint);
    return refuse(binding, index, problem, error);
}

static randd_status check_elements(rd_elements elements, const char *name, rd_error *error)
{
    if (elements.length && !elements.data)
        return rd_fail(error, RANDD_ERR_INVALID, "parameter %s is NULL", name);
    if ((uintptr_t)elements.data % rd_dtype_bytes(elements.dtype) != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "parameter %s is not aligned for %s", name,
                       rd_dtype_name(elements.dtype));
    return RANDD_OK;
}

static randd_status take(const rd_binding *binding, size_t index, const randd_param *given,
                         rd_error *error)
{
    const rd_parameter *parameter = &binding->distribution->parameters[index];
    rd_argument *argument = &binding->arguments[index];
    bool typed, within;
    if (parameter->type == RD_WORD) {
        typed = set_word(argument, parameter, given);
        within = true;
    } else if (parameter->type == RD_ARRAY) {
        typed = set_array(argument, given);
        within = argument->length >= 1 && argument->length <= parameter->max_length;
    } else if (rd_element_dtype(given->type) && rd_takes_arrays(binding->distribution)) {
        binding->elements[index] =
            (rd_elements){given->value.elements, given->length, rd_element_dtype(given->type)};
        return check_elements(binding->elements[index], parameter->name, error);
    } else {
        typed = set_number(argument, given, parameter->type == RD_INTEGER);
        within = rd_in_bounds(bounds_of(binding, parameter), argument->real);
    }
    if (!typed)
        return refuse_type(binding, index, given, error);
    return within ? RANDD_OK : refuse_parameter(binding, index, NULL, error);
}

static randd_status refuse_name(const rd_binding *binding, const char *name, rd_error *error)
{
    rd_names known = {.given = name};
    for (const rd_parameter *parameter = binding->distribution->parameters; parameter->name;
         parameter++)
        rd_names_add(&known, parameter->name);
    return rd_fail(error, RANDD_ERR_UNKNOWN_NAME,
                   "%s: unknown parameter '%.64s'; %swith engine %s it takes: %s",
                   binding->distribution->name, name, known.hint, binding->engine->name,
                   *known.list ? known.list : "none");
}

randd_status rd_arguments_resolve(const rd_binding *binding, const randd_request *request,
                                  rd_error *error)
{
    const rd_parameter *parameters = binding->distribution->parameters;
    bool seen[RD_MAX_PARAMETERS] = {false};
    if (request->param_count && !request->params)
        return rd_fail(error, RANDD_ERR_INVALID, "params is NULL, but param_count is not 0");
    for (size_t i = 0; i < request->param_count; i++) {
        const char *name = request->params[i].name ? request->params[i].name : "";
        size_t index = rd_parameter_index(parameters, name);
        if (!parameters[index].name)
            return refuse_name(binding, name, error);
        if (seen[index])
            return rd_fail(error, RANDD_ERR_INVALID, "%s: %s is given twice",
                           binding->distribution->name, name);
        seen[index] = true;
        randd_status status = take(binding, index, &request->params[i], error);
        if (status != RANDD_OK)
            return status;
    }
    for (size_t index = 0; parameters[index].name; index++) {
        if (seen[index])
            continue;
        if (parameters[index].required)
            return refuse(binding, index, " is required; ", error);
        set_real(&binding->arguments[index], parameters[index].default_value);
    }
    return RANDD_OK;
}

randd_status rd_arguments_resolve_arrays(const rd_binding *binding, rd_error *error)
{
    const rd_parameter *parameters = binding->distribution->parameters;
    for (size_t index = 0; parameters[index].name; index++) {
        rd_argument *argument = &binding->arguments[index];
        if (argument->length == 1 && !argument->array)
            argument->array = &argument->real;
        rd_bounds bounds = bounds_of(binding, &parameters[index]);
        for (size_t i = 0; i < argument->length; i++)
            if (!rd_in_bounds(bounds, argument->array[i]))
                return refuse_element(binding, index, i, NULL, error);
    }
    return RANDD_OK;
}

static randd_param element_of(rd_elements elements, size_t i)
{
    rd_argument number = rd_element_integer(elements.data, elements.dtype, i);
    if (rd_dtypes[elements.dtype].kind == 'f')
        return (randd_param){.type = RANDD_PARAM_REAL,
                             .value.real = rd_element_real(elements.data, elements.dtype, i)};
    return (randd_param){.type = number.negative ? RANDD_PARAM_INT : RANDD_PARAM_UINT,
                         .value.unsigned_integer = number.integer};
}

randd_status rd_arguments_take_elements(const rd_binding *binding, rd_error *error)
{
    for (size_t index = 0; index < RD_MAX_PARAMETERS; index++) {
        if (!binding->elements[index].dtype)
            continue;
        const randd_param element = element_of(binding->elements[index], binding->element);
        if (take(binding, index, &element, error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}
