#include "client/cli/deliver.h"

#include "client/cli/catalogue.h"
#include "client/cli/progress.h"
#include "core/catalogue.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TERMINAL_RECEIPT_BYTES = 2000 /* a screenful */
};

typedef struct delivery {
    randd_client *client;
    const rd_options *options;
    const rd_draw_job *job;
    randd_transfer *transfer;
    const randd_block *block; /* NULL at the end, and while none is ready */
    bool ended;
    bool reported_fallback;
    randd_receipt *receipt;
    rd_layout layout;
    rd_cli_output output;
    rd_progress progress;
} delivery;

static randd_status take_block(delivery *self, int timeout_ms, rd_error *error)
{
    randd_status status = randd_next_block(self->transfer, timeout_ms, &self->block);
    self->ended = status == RANDD_END;
    if (status == RANDD_END || status == RANDD_AGAIN)
        return RANDD_OK;
    return rd_forward_status(self->client, status, error);
}

static randd_status learn_layout(delivery *self, const randd_reply *reply, rd_error *error)
{
    const randd_request *request = self->job->request;
    self->layout = (rd_layout){.format = self->options->format,
                               .dtype = rd_dtype_find(reply->dtype),
                               .streams = request->streams ? request->streams : 1,
                               .count = request->count,
                               .dims = reply->dims,
                               .is_vector = reply->dims > 1};
    if (self->layout.dtype == RD_DTYPE_NONE ||
        reply->value_bytes != reply->dims * rd_dtype_bytes(self->layout.dtype))
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "this randc cannot write dtype %s",
                       reply->dtype);
    if (self->layout.is_vector || self->layout.format != RD_FORMAT_NPY)
        return RANDD_OK;
    /* A vector of one element keeps its axis. A server may be slow, so it is asked last. */
    const rd_engine *engine = rd_engine_find(request->engine);
    const rd_distribution *known =
        engine ? rd_catalogue_find(request->distribution, engine, NULL) : NULL;
    if (known) {
        self->layout.is_vector = known->is_vector;
        return RANDD_OK;
    }
    const randd_server_info *info;
    if (rd_forward_status(self->client, randd_describe(self->client, &info), error) != RANDD_OK)
        return error->status;
    const randd_distribution_info *entry =
        rd_find_distribution(info, request->distribution, request->engine);
    self->layout.is_vector = entry && entry->is_vector;
    return RANDD_OK;
}

static randd_status prepare_receipts(delivery *self, const randd_reply *reply, rd_error *error)
{
    randd_receipt *replayed = self->job->replayed;
    randd_status status = replayed ? randd_receipt_check(replayed, reply) : RANDD_OK;
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s", randd_receipt_message(replayed));
    if (!self->options->output && !self->options->receipt)
        return RANDD_OK;
    status = randd_receipt_make(self->job->request, reply, &self->receipt);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s", randd_receipt_message(self->receipt));
    return RANDD_OK;
}

/* Waits for the first block, so that a refused request touches no output. */
static randd_status start(delivery *self, rd_error *error)
{
    const randd_request *request = self->job->request;
    if (request->flags & RANDD_ENDLESS && self->options->format == RD_FORMAT_NPY)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "an npy file starts with its length, so --count cannot be endless");
    randd_status status = randd_start_read(self->client, request, &self->transfer);
    if (rd_forward_status(self->client, status, error) != RANDD_OK ||
        take_block(self, -1, error) != RANDD_OK)
        return error->status;
    const randd_reply *reply = randd_transfer_reply(self->transfer);
    status = prepare_receipts(self, reply, error);
    return status == RANDD_OK ? learn_layout(self, reply, error) : status;
}

static randd_status check_output(const delivery *self, rd_error *error)
{
    if (self->job->request->flags & RANDD_ENDLESS && self->output.is_temporary)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--output keeps only a finished file, so --count cannot be endless; "
                       "redirect standard output instead");
    if (self->options->receipt && rd_cli_output_conflicts(&self->output, self->options->receipt))
        return rd_fail(error, RANDD_ERR_INVALID, "the values and --receipt go to the same file");
    if (rd_format_is_binary(self->layout.format) && isatty(self->output.descriptor))
        return rd_fail(
            error, RANDD_ERR_INVALID,
            "this format is binary, and the output is a terminal; use --output or a pipe");
    return RANDD_OK;
}

static void report_fallback(delivery *self)
{
    if (self->reported_fallback || !randd_transfer_reply(self->transfer)->fell_back)
        return;
    self->reported_fallback = true;
    rd_progress_erase(&self->progress);
    fputs("randc: no daemon could be reached; making the same values in this process\n", stderr);
}

static void warn_about_suffix(const rd_options *options)
{
    if (options->misleading_suffix)
        fprintf(stderr,
                "randc: writing plain text, though the name ends in %s; choose with --format "
                "text, csv, raw or npy\n",
                options->misleading_suffix);
}

static randd_status copy_blocks(delivery *self, rd_error *error)
{
    uint64_t done = 0;
    while (!self->ended) {
        report_fallback(self);
        if (self->block) {
            if (rd_format_block(&self->layout, self->block, &self->output, error) != RANDD_OK)
                return error->status;
            done += self->block->count;
        }
        rd_progress_update(&self->progress, done);
        if (take_block(self, RD_PROGRESS_TICK_MS, error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}

static randd_status write_values(delivery *self, rd_error *error)
{
    if (rd_cli_output_open(&self->output, self->options->output, error) != RANDD_OK ||
        check_output(self, error) != RANDD_OK)
        return error->status;
    /* Messages come before the header, since stderr may go to the same file. */
    warn_about_suffix(self->options);
    if (self->job->shows_seed)
        fprintf(stderr, "randc: seed: %" PRIu64 "\n", self->job->request->seed);
    report_fallback(self);
    if (rd_format_header(&self->layout, &self->output, error) != RANDD_OK)
        return error->status;
    rd_progress_begin(&self->progress, self->layout.streams * self->layout.count,
                      self->output.descriptor);
    randd_status status = copy_blocks(self, error);
    rd_progress_erase(&self->progress);
    return status == RANDD_OK ? rd_cli_output_finish(&self->output, error) : status;
}

static void show_receipt(const char *text)
{
    size_t bytes = strlen(text);
    if (bytes > MAX_TERMINAL_RECEIPT_BYTES && isatty(STDERR_FILENO))
        fprintf(stderr, "randc: the receipt has %zu bytes; save it with --receipt FILE\n", bytes);
    else
        fprintf(stderr, RD_RECEIPT_LABEL "%s\n", text);
}

/* A receipt whose file cannot be written goes to stderr, so that it is not lost. */
static randd_status report_receipt(delivery *self, rd_error *error)
{
    const char *text = randd_receipt_text(self->receipt);
    randd_status status = RANDD_OK;
    if (self->options->receipt) {
        rd_cli_output *output = &self->output;
        if (rd_cli_output_open(output, self->options->receipt, error) != RANDD_OK ||
            rd_cli_output_write(output, text, strlen(text), error) != RANDD_OK ||
            rd_cli_output_write(output, "\n", 1, error) != RANDD_OK ||
            rd_cli_output_finish(output, error) != RANDD_OK)
            status = error->status;
        rd_cli_output_close(output);
    }
    if (!self->options->receipt || status != RANDD_OK)
        show_receipt(text);
    return status;
}

randd_status rd_deliver(randd_client *client, const rd_options *options, const rd_draw_job *job,
                        rd_error *error)
{
    delivery self = {.client = client, .options = options, .job = job};
    randd_status status = start(&self, error);
    if (status == RANDD_OK) {
        status = write_values(&self, error);
        rd_cli_output_close(&self.output);
    }
    /* An endless request ends only when its reader leaves. */
    bool complete = status == (job->request->flags & RANDD_ENDLESS ? RANDD_END : RANDD_OK);
    if (complete && self.receipt)
        status = report_receipt(&self, error);
    randd_receipt_free(self.receipt);
    randd_transfer_close(self.transfer);
    return status;
}
