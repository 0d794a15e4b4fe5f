/* Takes one request's values from the server to the output. */
#ifndef RD_CLIENT_CLI_DELIVER_H
#define RD_CLIENT_CLI_DELIVER_H

#include "client/cli/arrangement.h"
#include "client/cli/commands.h"

/* The prefix of a receipt on stderr. */
#define RD_RECEIPT_LABEL "randc: receipt: "

typedef struct rd_draw_job {
    const randd_request *request;
    const rd_arrangement *arrangement; /* has the last word on its streams, count and box */
    bool shows_seed;
    randd_receipt *replayed; /* if not NULL, the server must be one that gives its values */
} rd_draw_job;

randd_status rd_deliver(randd_client *client, const rd_options *options, const rd_draw_job *job,
                        rd_error *error);

#endif
