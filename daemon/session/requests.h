/* Requests from their arrival to their End. Each is cut into blocks, which are filled ahead of the
 * writing and announced in order. */
#ifndef RD_DAEMON_SESSION_REQUESTS_H
#define RD_DAEMON_SESSION_REQUESTS_H

#include "daemon/session/mappings.h"

typedef struct rd_request rd_request;

typedef struct rd_requests {
    rd_peer *peer;
    const rd_mappings *mappings;
    TAILQ_HEAD(, rd_request) list; /* in flight; the first is the next to start a block */
    size_t count;
    unsigned socket_blocks; /* from their start until they are written */
    unsigned curand_blocks; /* those of them that cuRAND's host API makes */
} rd_requests;

/* Which requests to end. A zeroed one matches all. */
typedef struct rd_request_filter {
    bool only_endless;
    const rd_mapping *only_mapping;
} rd_request_filter;

void rd_requests_init(rd_requests *requests, rd_peer *peer, const rd_mappings *mappings);

/* Answers a small request at once, and puts any other in flight. On success it takes over spec.
 * Errors: INVALID, UNSUPPORTED, SERVER, LIMIT, NO_MEMORY. */
randd_status rd_requests_add(rd_requests *requests, uint64_t id, rd_request_spec *spec,
                             rd_error *error);
rd_request *rd_requests_find(const rd_requests *requests, uint64_t id);
void rd_request_add_credit(rd_request *request, uint64_t bytes);
/* Sends its End, and takes it out of flight. error is NULL when it is done. */
void rd_request_end(rd_requests *requests, rd_request *request, const rd_error *error);
void rd_requests_end(rd_requests *requests, rd_request_filter filter, const rd_error *error);

/* Starts all the blocks that there is room for, one from each request in turn. */
void rd_requests_start_blocks(rd_requests *requests);
/* Takes a job that filled a block or made chunks. Errors, which end the connection: TIMEOUT. */
randd_status rd_requests_job_done(rd_requests *requests, rd_job *job, rd_error *error);
/* Takes a payload that has left the outbox. */
void rd_requests_payload_done(rd_requests *requests, rd_payload *payload, bool was_sent);
/* Takes staging memory from the requests that are not being read. */
void rd_requests_check_time(rd_requests *requests);
/* Whether the first request has a block being made in GPU memory. */
bool rd_requests_await_gpu_array(const rd_requests *requests);

#endif
