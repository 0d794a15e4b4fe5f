/* randc replay: a receipt's values, with the arrays that it holds only as a hash. */
#include "client/cli/deliver.h"
#include "client/cli/per_value.h"
#include "core/arguments.h"

#include <stdlib.h>
#include <string.h>

#define IDS "stream_ids"

static rd_elements elements_of(const randd_param *param)
{
    return (rd_elements){param->value.elements, param->length, rd_element_dtype(param->type)};
}

/* The request's array of this name, whose dtype is NONE if there is none. */
static rd_elements find_array(const randd_request *request, const char *name)
{
    if (strcmp(name, IDS) == 0 && (request->stream_ids || request->stream_id_count))
        return (rd_elements){request->stream_ids, request->stream_id_count, RD_U64};
    for (size_t i = 0; i < request->param_count; i++)
        if (strcmp(name, request->params[i].name) == 0)
            return elements_of(&request->params[i]);
    return (rd_elements){0};
}

static bool are_equal(rd_elements one, rd_elements other, bool are_whole)
{
    bool equal = one.length == other.length;
    for (size_t i = 0; equal && i < one.length; i++) {
        const rd_argument a = rd_element_integer(one.data, one.dtype, i),
                          b = rd_element_integer(other.data, other.dtype, i);
        equal = rd_element_real(one.data, one.dtype, i) ==
                    rd_element_real(other.data, other.dtype, i) &&
                (!are_whole || a.integer == b.integer);
    }
    return equal;
}

/* An array that the receipt lists may be given too, so that one command serves for any length. */
static randd_status supply(randd_receipt *receipt, const randd_param *given, rd_array_use use,
                           rd_error *error)
{
    const rd_elements held = find_array(randd_receipt_request(receipt), given->name);
    if (!held.dtype || !rd_element_dtype(given->type))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "replay takes only the receipt's own arrays, and this %.60s is not one",
                       given->name);
    if (held.data)
        return are_equal(held, elements_of(given), rd_use_is_whole(use))
                   ? RANDD_OK
                   : rd_fail(error, RANDD_ERR_INVALID, "%s has other values than the receipt's",
                             given->name);
    randd_status status = randd_receipt_supply(receipt, given);
    if (status == RANDD_OK)
        return RANDD_OK;
    return rd_fail(error, status == RANDD_ERR_MISMATCH ? RANDD_ERR_INVALID : status, "%s",
                   randd_receipt_message(receipt));
}

static randd_status supply_all(randd_receipt *receipt, const rd_parameters *parameters,
                               const rd_array *ids, rd_error *error)
{
    const randd_param id_list = randd_param_array_u64(IDS, ids->data, ids->length);
    if (ids->data && supply(receipt, &id_list, RD_USE_IDS, error) != RANDD_OK)
        return error->status;
    for (size_t i = 0; i < parameters->count; i++)
        if (supply(receipt, &parameters->params[i], parameters->arrays[i].use, error) != RANDD_OK)
            return error->status;
    const char *name = randd_receipt_needs(receipt);
    if (!name)
        return RANDD_OK;
    bool needs_ids = strcmp(name, IDS) == 0;
    return rd_fail(error, RANDD_ERR_INVALID,
                   "the receipt holds only a hash of %s; give that array again, as %s%s@FILE", name,
                   needs_ids ? "--stream-ids" : name, needs_ids ? " " : "=");
}

static randd_status replay(randd_client *client, const rd_options *options, randd_receipt *receipt,
                           rd_error *error)
{
    const randd_request *request = randd_receipt_request(receipt);
    rd_arrangement arrangement;
    rd_parameters parameters = {0};
    rd_given_array ids = {0};
    const rd_draw_job job = {.request = request, .arrangement = &arrangement, .replayed = receipt};
    bool is_ready = rd_arrangement_init(&arrangement, options, request, true, error) == RANDD_OK &&
                    (!options->stream_ids ||
                     rd_stream_ids_read(&ids, options->stream_ids, error) == RANDD_OK) &&
                    rd_parameters_read(&parameters, options->words + 2, options->word_count - 2,
                                       request, &arrangement, error) == RANDD_OK &&
                    rd_per_value_fit(&parameters, &arrangement, error) == RANDD_OK &&
                    rd_per_value_expand(&parameters, &arrangement, false, error) == RANDD_OK &&
                    supply_all(receipt, &parameters, &ids.array, error) == RANDD_OK;
    randd_status status = is_ready ? rd_deliver(client, options, &job, error) : error->status;
    rd_parameters_release(&parameters);
    rd_given_array_release(&ids);
    rd_arrangement_release(&arrangement);
    return status;
}

/* text is a receipt, or all that randc wrote on stderr. It is modified in place. */
static randd_status replay_text(randd_client *client, const rd_options *options, char *text,
                                rd_error *error)
{
    char *label = strstr(text, RD_RECEIPT_LABEL);
    if (label) {
        text = label + strlen(RD_RECEIPT_LABEL);
        if (strstr(text, RD_RECEIPT_LABEL))
            return rd_fail(error, RANDD_ERR_INVALID, "there are several receipts; give only one");
        text[strcspn(text, "\r\n")] = '\0';
    }
    randd_receipt *receipt;
    randd_status status = randd_receipt_parse(text, &receipt);
    if (status == RANDD_OK)
        status = replay(client, options, receipt, error);
    else
        rd_error_set(error, status, "%s", randd_receipt_message(receipt));
    randd_receipt_free(receipt);
    return status;
}

randd_status rd_command_replay(randd_client *client, const rd_options *options, rd_error *error)
{
    if (options->word_count < 2)
        return rd_fail(error, RANDD_ERR_INVALID, "replay needs a receipt, or @FILE that holds one");
    char *word = options->words[1];
    if (*word != '@')
        return replay_text(client, options, word, error);
    rd_input input;
    char *text;
    rd_error cause;
    randd_status status = rd_input_open(&input, word + 1, false, &cause);
    if (status == RANDD_OK)
        status = rd_input_decode(input.bytes, input.size, &text, &cause);
    rd_input_close(&input);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%.200s: %s", word, cause.message);
    status = replay_text(client, options, text, error);
    free(text);
    return status;
}
