/* The two commands that write values: a draw, and the replay of a receipt. */
#include "client/cli/catalogue.h"
#include "client/cli/deliver.h"
#include "client/cli/input.h"
#include "client/cli/parameters.h"
#include "core/engine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* An engine that has no seed is left without one. */
static randd_status choose_seed(randd_client *client, randd_request *request, rd_error *error)
{
    /* A server may be slow, so it is asked only about an engine that this release lacks. */
    const rd_engine *known = rd_engine_find(request->engine);
    if (known && !known->seeded)
        return RANDD_OK;
    if (!known) {
        const randd_server_info *info;
        if (rd_forward_status(client, randd_describe(client, &info), error) != RANDD_OK)
            return error->status;
        const randd_engine_info *engine = rd_find_engine(info, request->engine);
        if (engine && !engine->seeded)
            return RANDD_OK;
    }
    if (getrandom(&request->seed, sizeof request->seed, 0) != sizeof request->seed)
        return rd_fail(error, RANDD_ERR_SYSTEM, "the system gave no seed: %s", strerror(errno));
    request->flags |= RANDD_SEED_GIVEN;
    return RANDD_OK;
}

randd_status rd_command_draw(randd_client *client, const rd_options *options, rd_error *error)
{
    randd_request request = options->request;
    request.distribution = options->words[0];
    rd_draw_job job = {.request = &request};
    randd_status status =
        rd_parameters_read(&request, options->words + 1, options->word_count - 1, error);
    if (status == RANDD_OK && !(request.flags & RANDD_SEED_GIVEN)) {
        status = choose_seed(client, &request, error);
        job.shows_seed = (request.flags & RANDD_SEED_GIVEN) != 0;
    }
    if (status == RANDD_OK)
        status = rd_deliver(client, options, &job, error);
    rd_parameters_release(&request);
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
    if (status == RANDD_OK) {
        const rd_draw_job job = {.request = randd_receipt_request(receipt), .replayed = receipt};
        status = rd_deliver(client, options, &job, error);
    } else {
        rd_error_set(error, status, "%s", randd_receipt_message(receipt));
    }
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
    char *bytes, *text;
    size_t size;
    rd_error cause;
    randd_status status = rd_input_read(word + 1, &bytes, &size, &cause);
    if (status == RANDD_OK)
        status = rd_input_decode(bytes, size, &text, &cause);
    free(bytes);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%.200s: %s", word, cause.message);
    status = replay_text(client, options, text, error);
    free(text);
    return status;
}
