/* A client's list of addresses, and what it has learnt of each. */
#ifndef RD_CLIENT_SERVERS_H
#define RD_CLIENT_SERVERS_H

#include "client/lib/common/clock.h"
#include "proto/address.h"

enum {
    RD_MAX_DAEMONS = 64 /* a set of them is one word */
};

typedef struct rd_server {
    rd_address address;
    char text[RD_ADDRESS_TEXT_BYTES];
    struct rd_link *link;  /* the one that takes new requests, if any */
    rd_error error;        /* why the last one ended */
    rd_time shunned_until; /* it was slow to fail, so others come first */
} rd_server;

typedef struct rd_servers {
    rd_server *daemons;
    size_t count;
    bool has_local;
    size_t before_local; /* how many daemons are listed before local */
} rd_servers;

/* list is as for randd_open. Free daemons even after a failure. Errors: INVALID, NO_MEMORY. */
randd_status rd_servers_parse(rd_servers *servers, const char *list, rd_error *error);

#endif
