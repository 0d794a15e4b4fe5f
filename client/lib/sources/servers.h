/* A client's list of addresses, and why each daemon last failed it. */
#ifndef RD_CLIENT_SOURCES_SERVERS_H
#define RD_CLIENT_SOURCES_SERVERS_H

#include "proto/address.h"

typedef struct rd_server {
    rd_address address;
    char text[RD_ADDRESS_TEXT_BYTES];
    rd_error error;
} rd_server;

typedef struct rd_servers {
    rd_server *daemons;
    size_t count;
    uint64_t all, on_unix, before_local; /* sets, with a bit for each daemon */
    bool has_local, is_default;
} rd_servers;

/* list is as for randd_open. Free daemons even after a failure. Errors: INVALID, NO_MEMORY. */
randd_status rd_servers_parse(rd_servers *servers, const char *list, rd_error *error);
/* Checks that it is clear which daemon a question about tenants is for. Of the default ones, it is
 * the first that answers. Errors: INVALID, UNSUPPORTED. */
randd_status rd_servers_check_one(const rd_servers *servers, rd_error *error);
void rd_servers_set_error(rd_servers *servers, size_t daemon, const rd_error *error);
/* Joins the errors of a set of daemons into one. */
void rd_servers_summarize(const rd_servers *servers, uint64_t daemons, rd_error *summary);

#endif
