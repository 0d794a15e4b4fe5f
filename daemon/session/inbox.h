/* Cuts a client's bytes into messages, and holds the bytes that cannot be handled yet. */
#ifndef RD_DAEMON_SESSION_INBOX_H
#define RD_DAEMON_SESSION_INBOX_H

#include "daemon/session/decode.h"
#include "daemon/workers/job.h"
#include "proto/buffer.h"

/* It starts zeroed, except for the first field. */
typedef struct rd_inbox {
    const rd_origin *origin;

    rd_buffer held;
    size_t charge;
    const uint8_t *lent; /* these bytes follow the held ones */
    size_t lent_bytes;
    uint64_t frames;     /* taken so far */
    rd_decoder *decoder; /* of the job, while there is one */
} rd_inbox;

/* Lets it read new bytes where they lie, so that the usual request allocates nothing. Call
 * rd_inbox_keep or rd_inbox_clear before they go. */
void rd_inbox_lend(rd_inbox *inbox, const uint8_t *bytes, size_t length);
/* Copies what is left of the lent bytes. Errors: LIMIT, NO_MEMORY. */
randd_status rd_inbox_keep(rd_inbox *inbox, rd_error *error);
void rd_inbox_clear(rd_inbox *inbox);

bool rd_inbox_has_frame(const rd_inbox *inbox);
/* Takes the first frame, which must be there, or gives AGAIN if it is too slow to decode on a loop.
 * Errors, which end the connection: PROTOCOL, LIMIT, NO_MEMORY. */
randd_status rd_inbox_take(rd_inbox *inbox, rd_message *message, rd_error *error);
/* Makes a job that decodes the first held frame. Leave the inbox unchanged until the job is done.
 * NULL when out of memory. */
rd_job *rd_inbox_new_job(rd_inbox *inbox);
/* Has that job, if there is one, end soon. */
void rd_inbox_cancel_job(rd_inbox *inbox);
/* Frees that job, and takes its frame as rd_inbox_take does. */
randd_status rd_inbox_job_done(rd_inbox *inbox, rd_job *job, rd_message *message, rd_error *error);

#endif
