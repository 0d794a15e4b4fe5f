/* A small read-only HTTP server on a thread of its own. */
#ifndef RD_DAEMON_SERVICE_HTTP_H
#define RD_DAEMON_SERVICE_HTTP_H

#include "proto/address.h"

#include <stdio.h>

typedef struct rd_http {
    /* Writes the text at path into body, and returns the HTTP status. */
    unsigned (*get)(void *context, const char *path, FILE *body);
    void *context;
    struct MHD_Daemon *server;
} rd_http;

/* The caller sets get and context. A port of 0 in address is replaced by the one taken. */
randd_status rd_http_start(rd_http *http, rd_address *address, rd_error *error);
/* Does nothing if it has not started. */
void rd_http_stop(rd_http *http);

#endif
