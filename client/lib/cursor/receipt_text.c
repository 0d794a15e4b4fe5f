#include "client/lib/cursor/receipt_text.h"

#include "client/lib/cursor/receipt_array.h"
#include "client/lib/cursor/state.h"
#include "client/text/decimal.h"
#include "client/text/parameter.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BYTES_BESIDE_ARRAYS = 2048
};

static bool has_history(const rd_plan *plan)
{
    return plan->history && plan->origin != 0;
}

static bool has_epochs(const randd_request *request, const rd_plan *plan)
{
    return request->flags & RANDD_EPOCHS && rd_passes_first_epoch(plan);
}

static void write_address(char *text, const randd_request *request, const rd_plan *plan,
                          const rd_provenance *provenance)
{
    const size_t capacity = BYTES_BESIDE_ARRAYS;
    /* Format 1 wherever it is enough, since every release reads it. */
    bool epochs = has_epochs(request, plan);
    int format = rd_plan_has_arrays(plan) || request->axes || has_history(plan) || epochs ? 2 : 1;
    rd_text_append(text, capacity, RD_RECEIPT_TAG "%d:version=%" PRIu32 ":engine=%s", format,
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
        rd_text_append(text, capacity, RD_RECEIPT_ENDLESS);
    else
        rd_text_append(text, capacity, "count=%" PRIu64 ":", plan->count);
    if (epochs)
        rd_text_append(text, capacity, "epochs=1:");
    for (size_t i = 0; i < request->axes; i++)
        rd_text_append(text, capacity, "%s%" PRIu64, i ? "," : "lengths=", request->box[i].length);
    for (size_t i = 0; i < request->axes; i++)
        rd_text_append(text, capacity, "%s%" PRIu64 "-%" PRIu64 "%s",
                       i ? "," : ":box=", request->box[i].start, request->box[i].stop,
                       i + 1 == request->axes ? ":" : "");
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

/* An optional array has no default to write, and dims=1 would give a replay another shape. */
static bool is_left_out(const randd_request *request, const rd_plan *plan, size_t index)
{
    const rd_parameter *parameter = &plan->distribution->parameters[index];
    return parameter->type == RD_ARRAY
               ? plan->arguments[index].length == 0
               : strcmp(parameter->name, "dims") == 0 && rd_asks_for_scalar_points(request);
}

/* These two give NULL when out of memory. */
static char *write_parameters(char *end, const randd_request *request, const rd_plan *plan)
{
    const rd_parameter *parameters = plan->distribution->parameters;
    for (size_t i = 0; end && parameters[i].name; i++) {
        if (is_left_out(request, plan, i))
            continue;
        end = stpcpy(stpcpy(stpcpy(end, ":"), parameters[i].name), "=");
        end = plan->elements[i].dtype
                  ? rd_receipt_array_write(end, plan->elements[i], parameters[i].type == RD_INTEGER)
                  : write_argument(end, &parameters[i], &plan->arguments[i]);
    }
    return end;
}

static char *write_text(const randd_request *request, const rd_plan *plan,
                        const rd_provenance *provenance, const char *history)
{
    size_t bytes = BYTES_BESIDE_ARRAYS + (history ? strlen(history) : 0) +
                   (plan->layout.ids ? RD_ARRAY_TEXT_BYTES : 0);
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        bytes += plan->elements[i].dtype ? RD_ARRAY_TEXT_BYTES
                                         : plan->arguments[i].length * RD_DECIMAL_BYTES;
    char *text = malloc(bytes);
    if (!text)
        return NULL;
    text[0] = '\0';
    write_address(text, request, plan, provenance);
    char *end = text + strlen(text);
    if (plan->layout.ids) {
        const rd_elements ids = {plan->layout.ids, plan->streams, RD_U64};
        end = rd_receipt_array_write(stpcpy(end, RD_RECEIPT_IDS "="), ids, true);
        end = end ? stpcpy(end, ":") : NULL;
    }
    if (end && history)
        end = stpcpy(stpcpy(stpcpy(end, "history="), history), ":");
    if (end) {
        end = stpcpy(stpcpy(end, "dtype="), rd_dtype_name(plan->dtype));
        end = write_parameters(stpcpy(stpcpy(end, ":distribution="), plan->distribution->name),
                               request, plan);
    }
    if (!end) {
        free(text);
        return NULL;
    }
    rd_token_add_checksum(text, (size_t)(end - text));
    return text;
}

randd_status rd_receipt_write(const randd_request *request, const rd_plan *plan,
                              const rd_provenance *provenance, char **text, rd_error *error)
{
    char *history = NULL;
    if (has_history(plan) &&
        rd_history_write(plan->history, plan->origin, &history, error) != RANDD_OK)
        return error->status;
    *text = write_text(request, plan, provenance, history);
    free(history);
    return *text ? RANDD_OK : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the receipt");
}
