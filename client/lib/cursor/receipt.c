/* A whole request as text, in the format that docs/cursors.md specifies. */
#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"
#include "client/lib/cursor/provenance.h"
#include "client/text/decimal.h"
#include "client/text/parameter.h"
#include "core/plan.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ENDLESS_COUNT "count=endless:"

enum {
    BYTES_BESIDE_ARRAYS = 1024
};

struct randd_receipt {
    char *text;   /* NULL after an error */
    char *fields; /* a copy of text, cut up, which request points into */
    randd_request request;
    randd_param params[RD_MAX_PARAMETERS];
    rd_provenance provenance;
    rd_error error;
};

static void write_address(char *text, const randd_request *request, const rd_plan *plan,
                          const rd_provenance *provenance)
{
    const size_t capacity = BYTES_BESIDE_ARRAYS;
    rd_text_append(text, capacity,
                   RD_RECEIPT_TAG "1"
                                  ":version=%" PRIu32 ":engine=%s",
                   request->version ? request->version : 1, plan->engine->name);
    if (!plan->engine->portable)
        rd_text_append(text, capacity, ":backend=%s:curand=%" PRIu32, provenance->backend,
                       provenance->curand_version);
    if (plan->engine->seeded)
        rd_text_append(text, capacity, ":seed=%" PRIu64, plan->seed);
    rd_text_append(text, capacity,
                   ":stream=%" PRIu64 ":streams=%" PRIu64 ":origin=%" PRIu64 ":offset=%" PRIu64 ":",
                   plan->stream, plan->streams, plan->origin, plan->offset);
    if (plan->endless)
        rd_text_append(text, capacity, ENDLESS_COUNT);
    else
        rd_text_append(text, capacity, "count=%" PRIu64 ":", plan->count);
    rd_text_append(text, capacity, "dtype=%s:distribution=%s", rd_dtype_name(plan->dtype),
                   plan->distribution->name);
}

static char *write_argument(char *end, const rd_parameter *parameter, const rd_argument *argument)
{
    if (parameter->type == RD_WORD)
        return stpcpy(end, parameter->words[argument->integer]);
    if (parameter->type == RD_INTEGER)
        return argument->negative ? rd_decimal_i64(end, (int64_t)argument->integer)
                                  : rd_decimal_u64(end, argument->integer);
    if (!argument->array)
        return rd_decimal_f64(end, argument->real);
    for (size_t i = 0; i < argument->length; i++)
        end = rd_decimal_f64(i ? stpcpy(end, ",") : end, argument->array[i]);
    return end;
}

/* NULL when out of memory. */
static char *write_text(const randd_request *request, const rd_plan *plan,
                        const rd_provenance *provenance)
{
    const rd_parameter *parameters = plan->distribution->parameters;
    size_t bytes = BYTES_BESIDE_ARRAYS;
    for (size_t i = 0; parameters[i].name; i++)
        bytes += plan->arguments[i].length * RD_DECIMAL_BYTES;
    char *text = malloc(bytes);
    if (!text)
        return NULL;
    text[0] = '\0';
    write_address(text, request, plan, provenance);
    char *end = text + strlen(text);
    for (size_t i = 0; parameters[i].name; i++) {
        /* An optional array that was left out has no default to write. */
        if (parameters[i].type == RD_ARRAY && plan->arguments[i].length == 0)
            continue;
        end = stpcpy(stpcpy(stpcpy(end, ":"), parameters[i].name), "=");
        end = write_argument(end, &parameters[i], &plan->arguments[i]);
    }
    rd_token_add_checksum(text, (size_t)(end - text));
    return text;
}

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
    request->streams = rd_fields_number(fields, "streams", 1, UINT64_MAX);
    request->origin = rd_fields_number(fields, "origin", 0, UINT64_MAX);
    request->offset = rd_fields_number(fields, "offset", 0, UINT64_MAX);
    if (fields->rest && strncmp(fields->rest, ENDLESS_COUNT, strlen(ENDLESS_COUNT)) == 0) {
        rd_fields_next(fields);
        request->flags |= RANDD_ENDLESS;
    } else {
        request->count = rd_fields_number(fields, "count", 0, UINT64_MAX);
    }
    request->dtype = rd_fields_name(fields, "dtype");
    request->distribution = rd_fields_name(fields, "distribution");
}

static void read_parameters(rd_fields *fields, randd_receipt *receipt)
{
    size_t *count = &receipt->request.param_count;
    receipt->request.params = receipt->params;
    while (fields->rest && fields->error->status == RANDD_OK) {
        char *value = rd_fields_next(fields);
        const char *name = strsep(&value, "=");
        if (!value || *count == RD_MAX_PARAMETERS)
            rd_fields_refuse(fields, "list of parameters");
        else
            rd_parameter_read(name, value, &receipt->params[(*count)++], fields->error);
    }
}

/* Checks all that a server would, array elements too. */
static randd_status check_request(const randd_request *request, rd_error *error)
{
    rd_plan plan;
    randd_status status = rd_plan_init(&plan, request, error);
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
    read_parameters(&fields, receipt);
    if (error->status != RANDD_OK || check_request(&receipt->request, error) != RANDD_OK)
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
        (!plan.engine->portable && rd_provenance_of(reply, &provenance, error) != RANDD_OK))
        return error->status;
    char *text = write_text(&request, &plan, &provenance);
    if (!text)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the receipt");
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
    for (size_t i = 0; i < receipt->request.param_count; i++)
        rd_parameter_release(&receipt->params[i]);
    free(receipt->fields);
    free(receipt->text);
    free(receipt);
}
