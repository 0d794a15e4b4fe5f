#include "client/cli/deliver.h"

#include "client/cli/catalogue.h"
#include "client/cli/interleave.h"
#include "client/cli/progress.h"
#include "client/text/parameter.h"
#include "core/catalogue.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TERMINAL_RECEIPT_BYTES = 2000 /* a screenful */
};

typedef struct delivery {
    randd_client *client;
    const rd_options *options;
    const rd_draw_job *job;
    randd_request request;
    randd_transfer *transfer; /* NULL for a table of several columns */
    rd_interleaver interleaver;
    const randd_block *block; /* NULL at the end, and while none is ready */
    bool ended;
    bool reported_fallback;
    randd_receipt *receipt;
    rd_formatter formatter;
    rd_cli_output output;
    rd_progress progress;
} delivery;

static bool is_endless(const delivery *self)
{
    return self->request.flags & RANDD_ENDLESS;
}

static bool is_interleaved(const delivery *self)
{
    return self->job->arrangement->heading.count > 1;
}

static const randd_reply *reply_of(const delivery *self)
{
    return is_interleaved(self) ? randd_last_reply(self->client)
                                : randd_transfer_reply(self->transfer);
}

static randd_status take_block(delivery *self, int timeout_ms, rd_error *error)
{
    if (is_interleaved(self)) {
        randd_status status = rd_interleaver_next(&self->interleaver, &self->block, error);
        self->ended = !self->block;
        return status;
    }
    randd_status status = randd_next_block(self->transfer, timeout_ms, &self->block);
    self->ended = status == RANDD_END;
    if (status == RANDD_END || status == RANDD_AGAIN)
        return RANDD_OK;
    return rd_forward_status(self->client, status, error);
}

static randd_status prepare_formatter(delivery *self, const randd_reply *reply, rd_error *error)
{
    const randd_request *request = &self->request;
    rd_formatter *formatter = &self->formatter;
    *formatter = (rd_formatter){.format = self->options->format,
                                .dtype = rd_dtype_find(reply->dtype),
                                .shape = rd_arrangement_shape(self->job->arrangement),
                                .dims = reply->dims,
                                .is_vector = reply->dims > 1,
                                .heading = self->job->arrangement->heading,
                                .threads = self->options->client.threads};
    if (formatter->dtype == RD_DTYPE_NONE ||
        reply->value_bytes != reply->dims * rd_dtype_bytes(formatter->dtype))
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "this randc cannot write dtype %s",
                       reply->dtype);
    if (formatter->dtype == RD_BF16 && formatter->format == RD_FORMAT_NPY)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "an npy file cannot hold bf16; use --format raw, which numpy.fromfile reads "
                       "as ml_dtypes.bfloat16, or --format text, or --dtype f16 or f32");
    if (formatter->is_vector || formatter->format != RD_FORMAT_NPY)
        return RANDD_OK;
    /* A vector of one element keeps its axis. A server may be slow, so it is asked last. */
    const rd_engine *engine = rd_engine_find(request->engine);
    const rd_distribution *known =
        engine ? rd_catalogue_find(request->distribution, engine, NULL) : NULL;
    if (known) {
        formatter->is_vector = known->is_vector && !rd_asks_for_scalar_points(request);
        return RANDD_OK;
    }
    const randd_server_info *info;
    if (rd_forward_status(self->client, randd_describe(self->client, &info), error) != RANDD_OK)
        return error->status;
    const randd_distribution_info *entry =
        rd_find_distribution(info, request->distribution, request->engine);
    formatter->is_vector = entry && entry->is_vector;
    return RANDD_OK;
}

static bool wants_receipt(const delivery *self)
{
    return self->options->output || self->options->receipt;
}

/* It has a box even for a whole array, where the engine takes one, so a replay keeps the shape. */
static randd_status make_receipt(delivery *self, rd_error *error)
{
    const randd_reply *reply = reply_of(self);
    randd_request request = self->request;
    rd_arrangement_apply(self->job->arrangement, reply->portable, &request);
    if (is_interleaved(self) && is_endless(self)) {
        request.flags &= ~(uint32_t)RANDD_ENDLESS;
        request.count = self->interleaver.lines_read;
    }
    randd_receipt_free(self->receipt);
    randd_status status = randd_receipt_make(&request, reply, &self->receipt);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s", randd_receipt_message(self->receipt));
    return RANDD_OK;
}

static randd_status open_source(delivery *self, rd_error *error)
{
    if (is_interleaved(self))
        return rd_interleaver_open(&self->interleaver, self->client, self->options, &self->request,
                                   self->job->arrangement, error);
    randd_status status = randd_start_read(self->client, &self->request, &self->transfer);
    return rd_forward_status(self->client, status, error);
}

/* Waits for the first block, so that a refused request touches no output. */
static randd_status start(delivery *self, rd_error *error)
{
    if (is_endless(self) && self->options->format == RD_FORMAT_NPY)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "an npy file starts with its length, so --count cannot be endless");
    if (open_source(self, error) != RANDD_OK || take_block(self, -1, error) != RANDD_OK)
        return error->status;
    randd_receipt *replayed = self->job->replayed;
    randd_status status = replayed ? randd_receipt_check(replayed, reply_of(self)) : RANDD_OK;
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s", randd_receipt_message(replayed));
    if (wants_receipt(self) && make_receipt(self, error) != RANDD_OK)
        return error->status;
    return prepare_formatter(self, reply_of(self), error);
}

static randd_status check_output(const delivery *self, rd_error *error)
{
    if (is_endless(self) && self->output.is_temporary)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--output keeps only a finished file, so --count cannot be endless; "
                       "redirect standard output instead");
    if (self->options->receipt && rd_cli_output_conflicts(&self->output, self->options->receipt))
        return rd_fail(error, RANDD_ERR_INVALID, "the values and --receipt go to the same file");
    if (rd_format_is_binary(self->formatter.format) && isatty(self->output.descriptor))
        return rd_fail(
            error, RANDD_ERR_INVALID,
            "this format is binary, and the output is a terminal; use --output or a pipe");
    return RANDD_OK;
}

static void report_fallback(delivery *self)
{
    if (self->reported_fallback || !reply_of(self)->fell_back)
        return;
    self->reported_fallback = true;
    rd_progress_erase(&self->progress);
    fputs("randc: no daemon could be reached that serves this request; making the same values in "
          "this process\n",
          stderr);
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
            if (rd_format_block(&self->formatter, self->block, &self->output, error) != RANDD_OK)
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
    if (rd_format_header(&self->formatter, &self->output, error) != RANDD_OK)
        return error->status;
    rd_progress_begin(&self->progress, rd_shape_size(&self->formatter.shape),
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
    /* No request is endless in several streams, so this one is for the lines that were made. */
    if (is_interleaved(self) && is_endless(self) && make_receipt(self, error) != RANDD_OK)
        return error->status;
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
    delivery self = {.client = client, .options = options, .job = job, .request = *job->request};
    rd_arrangement_apply(job->arrangement, false, &self.request);
    randd_status status = start(&self, error);
    if (status == RANDD_OK) {
        status = write_values(&self, error);
        rd_cli_output_close(&self.output);
    }
    /* An endless request ends only when its reader leaves. */
    bool complete = status == (is_endless(&self) ? RANDD_END : RANDD_OK);
    if (complete && self.receipt)
        status = report_receipt(&self, error);
    randd_receipt_free(self.receipt);
    randd_transfer_close(self.transfer);
    rd_interleaver_close(&self.interleaver);
    free(self.formatter.text);
    return status;
}
