/* The public calls on a receipt, and the reading of its text. */
#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"
#include "client/lib/cursor/receipt_array.h"
#include "client/lib/cursor/receipt_text.h"
#include "client/text/number.h"
#include "client/text/parameter.h"
#include "core/cpu/generate.h"

#include <stdlib.h>
#include <string.h>

#define IDS RD_RECEIPT_IDS

struct randd_receipt {
    char *text;   /* NULL after an error */
    char *fields; /* a copy of text, cut up, which request points into */
    randd_request request;
    /* The parameters, and after them the ids. Those that are spelt as arrays have one each. */
    randd_param params[RD_MAX_PARAMETERS + 1];
    rd_receipt_array arrays[RD_MAX_PARAMETERS + 1];
    randd_axis box[RANDD_MAX_AXES];
    randd_history *history;
    rd_provenance provenance;
    rd_error error;
};

static void read_address(rd_fields *fields, randd_receipt *receipt)
{
    randd_request *request = &receipt->request;
    request->size = sizeof *request;
    request->version = (uint32_t)rd_fields_number(fields, "version", 1, UINT32_MAX);
    request->engine = rd_fields_name(fields, "engine");
    const rd_engine *engine;
    if (rd_engine_require(request->engine, &engine, fields->error) != RANDD_OK)
        return;
    if (!engine->portable)
        receipt->provenance = rd_provenance_read(fields);
    if (engine->seeded) {
        request->seed = rd_fields_number(fields, "seed", 0, UINT64_MAX);
        request->flags |= RANDD_SEED_GIVEN;
    }
    request->stream = rd_fields_number(fields, "stream", 0, UINT64_MAX);
    request->streams = rd_fields_number(fields, "streams", fields->format == 1, UINT64_MAX);
    request->origin = rd_fields_number(fields, "origin", 0, UINT64_MAX);
    request->offset = rd_fields_number(fields, "offset", 0, UINT64_MAX);
    if (fields->rest &&
        strncmp(fields->rest, RD_RECEIPT_ENDLESS, strlen(RD_RECEIPT_ENDLESS)) == 0) {
        rd_fields_next(fields);
        request->flags |= RANDD_ENDLESS;
    } else {
        request->count = rd_fields_number(fields, "count", 0, UINT64_MAX);
    }
}

static bool read_axis(char **lengths, char **ranges, randd_axis *axis)
{
    char *stop = strsep(ranges, ",");
    const char *start = strsep(&stop, "-");
    return stop && rd_read_digits(strsep(lengths, ","), &axis->length) &&
           rd_read_digits(start, &axis->start) && rd_read_digits(stop, &axis->stop);
}

static void read_box(rd_fields *fields, randd_receipt *receipt)
{
    char *lengths = rd_fields_text(fields, "lengths"), *ranges = rd_fields_text(fields, "box");
    size_t *axes = &receipt->request.axes;
    bool well_formed = true;
    while (well_formed && lengths && ranges)
        well_formed =
            *axes < RANDD_MAX_AXES && read_axis(&lengths, &ranges, &receipt->box[(*axes)++]);
    if (!well_formed || lengths || ranges)
        rd_fields_refuse(fields, "box");
    receipt->request.box = receipt->box;
}

static void read_ids(rd_fields *fields, randd_receipt *receipt)
{
    randd_param *ids = &receipt->params[RD_MAX_PARAMETERS];
    rd_receipt_array *array = &receipt->arrays[RD_MAX_PARAMETERS];
    ids->name = IDS;
    array->is_integer = true;
    if (rd_receipt_array_read(rd_fields_text(fields, IDS), array, ids, fields->error) != RANDD_OK ||
        (array->listed && ids->type != RANDD_PARAM_ARRAY_U64))
        rd_fields_refuse(fields, IDS);
    receipt->request.stream_ids = ids->value.elements;
    receipt->request.stream_id_count = ids->length;
}

static void read_history(rd_fields *fields, randd_receipt *receipt)
{
    if (rd_history_read(rd_fields_text(fields, "history"), &receipt->history, fields->error) !=
            RANDD_OK ||
        rd_history_values(receipt->history) < receipt->request.origin)
        rd_fields_refuse(fields, "history");
    receipt->request.history = receipt->history;
}

/* What format 2 adds after the count. */
static void read_new_fields(rd_fields *fields, randd_receipt *receipt)
{
    if (rd_fields_has(fields, "epochs") && rd_fields_number(fields, "epochs", 1, 1))
        receipt->request.flags |= RANDD_EPOCHS;
    if (rd_fields_has(fields, "lengths"))
        read_box(fields, receipt);
    if (rd_fields_has(fields, IDS))
        read_ids(fields, receipt);
    if (rd_fields_has(fields, "history"))
        read_history(fields, receipt);
    if (receipt->params[RD_MAX_PARAMETERS].name
            ? receipt->request.streams != receipt->request.stream_id_count
            : receipt->request.streams == 0)
        rd_fields_refuse(fields, "streams");
    if (!rd_fields_has(fields, "dtype"))
        rd_fields_refuse_unknown(fields);
}

static void read_parameters(rd_fields *fields, randd_receipt *receipt)
{
    size_t *count = &receipt->request.param_count;
    receipt->request.dtype = rd_fields_name(fields, "dtype");
    receipt->request.distribution = rd_fields_name(fields, "distribution");
    receipt->request.params = receipt->params;
    while (fields->rest && fields->error->status == RANDD_OK) {
        char *value = rd_fields_next(fields);
        const char *name = strsep(&value, "=");
        if (!value || *count == RD_MAX_PARAMETERS) {
            rd_fields_refuse(fields, "list of parameters");
            return;
        }
        rd_receipt_array *array = &receipt->arrays[*count];
        randd_param *param = &receipt->params[(*count)++];
        param->name = name;
        if (fields->format == 2 && rd_is_receipt_array(value))
            rd_receipt_array_read(value, array, param, fields->error);
        else
            rd_parameter_read(name, value, param, fields->error);
    }
}

static const char *first_missing(const randd_receipt *receipt)
{
    for (size_t i = 0; i <= RD_MAX_PARAMETERS; i++)
        if (receipt->arrays[i].hash && !receipt->params[i].value.elements)
            return receipt->params[i].name;
    return NULL;
}

static randd_status check_arrays(const rd_plan *plan, rd_error *error)
{
    rd_isa isa;
    if (!rd_plan_has_arrays(plan))
        return RANDD_OK;
    return rd_isa_choose(&isa, error) == RANDD_OK ? rd_check_arrays(plan, isa, error)
                                                  : error->status;
}

/* A plan reads no ids, and no parameter for each value, so any pointer does for a missing array. */
static randd_status plan_without_arrays(const randd_receipt *receipt, rd_plan *plan,
                                        rd_error *error)
{
    static const uint64_t unread;
    randd_request request = receipt->request;
    randd_param params[RD_MAX_PARAMETERS];
    request.params = params;
    for (size_t i = 0; i < request.param_count; i++) {
        params[i] = receipt->params[i];
        if (receipt->arrays[i].hash)
            params[i] = randd_param_array_u64(params[i].name, &unread, params[i].length);
    }
    if (receipt->arrays[RD_MAX_PARAMETERS].hash)
        request.stream_ids = &unread;
    return rd_plan_init(plan, &request, error);
}

/* Checks all that a server would, and array elements too unless some are missing. */
static randd_status check_request(randd_receipt *receipt, rd_error *error)
{
    rd_plan plan;
    if (plan_without_arrays(receipt, &plan, error) != RANDD_OK)
        return error->status;
    const rd_parameter *parameters = plan.distribution->parameters;
    for (size_t i = 0; i < receipt->request.param_count; i++) {
        rd_receipt_array *array = &receipt->arrays[i];
        size_t index = rd_parameter_index(parameters, receipt->params[i].name);
        array->is_integer = parameters[index].type == RD_INTEGER;
        if ((array->listed || array->hash) != (plan.elements[index].dtype != RD_DTYPE_NONE))
            return rd_fail(error, RANDD_ERR_INVALID, "the receipt's %s is the wrong kind of list",
                           parameters[index].name);
    }
    randd_status status = first_missing(receipt) ? RANDD_OK : check_arrays(&plan, error);
    if (status == RANDD_OK)
        status = rd_plan_build_table(&plan, error);
    rd_plan_release(&plan);
    return status;
}

static randd_status parse(randd_receipt *receipt, const char *text)
{
    rd_error *error = &receipt->error;
    rd_fields fields;
    randd_status status = rd_fields_open(&fields, RD_RECEIPT, text, error);
    receipt->fields = fields.copy;
    if (status != RANDD_OK)
        return status;
    read_address(&fields, receipt);
    if (fields.format == 2 && error->status == RANDD_OK)
        read_new_fields(&fields, receipt);
    read_parameters(&fields, receipt);
    if (error->status != RANDD_OK || check_request(receipt, error) != RANDD_OK)
        return error->status;
    size_t length;
    text = rd_trim(text, &length);
    receipt->text = strndup(text, length);
    return receipt->text ? RANDD_OK
                         : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the receipt");
}

/* Reads back what it writes, so that no receipt is given out that could not be replayed. */
static randd_status make(randd_receipt *receipt, const randd_request *given,
                         const randd_reply *reply)
{
    rd_error *error = &receipt->error;
    randd_request request;
    rd_plan plan;
    rd_provenance provenance = {0};
    if (rd_copy_request(&request, given, error) != RANDD_OK ||
        rd_add_stream_name(request.engine, request.stream_name, &request.stream, error) !=
            RANDD_OK ||
        rd_plan_init(&plan, &request, error) != RANDD_OK ||
        check_arrays(&plan, error) != RANDD_OK ||
        (!plan.engine->portable && rd_provenance_of(reply, &provenance, error) != RANDD_OK))
        return error->status;
    char *text;
    if (rd_receipt_write(&request, &plan, &provenance, &text, error) != RANDD_OK)
        return error->status;
    randd_status status = parse(receipt, text);
    free(text);
    return status;
}

randd_status randd_receipt_make(const randd_request *request, const randd_reply *reply,
                                randd_receipt **receipt)
{
    if (!receipt)
        return RANDD_ERR_INVALID;
    *receipt = calloc(1, sizeof **receipt);
    return *receipt ? make(*receipt, request, reply) : RANDD_ERR_NO_MEMORY;
}

randd_status randd_receipt_parse(const char *text, randd_receipt **receipt)
{
    if (!receipt)
        return RANDD_ERR_INVALID;
    *receipt = calloc(1, sizeof **receipt);
    return *receipt ? parse(*receipt, text) : RANDD_ERR_NO_MEMORY;
}

const char *randd_receipt_text(const randd_receipt *receipt)
{
    return receipt ? receipt->text : NULL;
}

const randd_request *randd_receipt_request(const randd_receipt *receipt)
{
    return receipt && receipt->text ? &receipt->request : NULL;
}

const char *randd_receipt_needs(const randd_receipt *receipt)
{
    return receipt && receipt->text ? first_missing(receipt) : NULL;
}

randd_status randd_receipt_supply(randd_receipt *receipt, const randd_param *array)
{
    if (!receipt || !receipt->text)
        return receipt ? receipt->error.status : RANDD_ERR_NO_MEMORY;
    rd_error *error = &receipt->error;
    if (!array || !array->name)
        return rd_fail(error, RANDD_ERR_INVALID, "the array is NULL, or has no name");
    size_t i = 0;
    while (i <= RD_MAX_PARAMETERS &&
           !(receipt->arrays[i].hash && strcmp(receipt->params[i].name, array->name) == 0))
        i++;
    if (i > RD_MAX_PARAMETERS)
        return rd_fail(error, RANDD_ERR_UNKNOWN_NAME, "the receipt holds no hash of '%.64s'",
                       array->name);
    if (i == RD_MAX_PARAMETERS && array->type != RANDD_PARAM_ARRAY_U64)
        return rd_fail(error, RANDD_ERR_INVALID, IDS " must be an array of u64");
    randd_param *param = &receipt->params[i];
    if (rd_receipt_array_check(&receipt->arrays[i], param->length, array, error) != RANDD_OK)
        return error->status;
    param->type = array->type;
    param->value = array->value;
    if (i == RD_MAX_PARAMETERS)
        receipt->request.stream_ids = array->value.elements;
    return RANDD_OK;
}

randd_status randd_receipt_check(randd_receipt *receipt, const randd_reply *reply)
{
    if (!receipt)
        return RANDD_ERR_NO_MEMORY;
    return receipt->text ? rd_provenance_check(&receipt->provenance, reply, &receipt->error)
                         : receipt->error.status;
}

const char *randd_receipt_message(const randd_receipt *receipt)
{
    return receipt ? receipt->error.message : "out of memory";
}

void randd_receipt_free(randd_receipt *receipt)
{
    if (!receipt)
        return;
    for (size_t i = 0; i <= RD_MAX_PARAMETERS; i++) {
        if (!receipt->arrays[i].listed && !receipt->arrays[i].hash)
            rd_parameter_release(&receipt->params[i]);
        free(receipt->arrays[i].listed);
    }
    rd_history_release(receipt->history);
    free(receipt->fields);
    free(receipt->text);
    free(receipt);
}
