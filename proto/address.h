/* Where a daemon listens and a client connects. */
#ifndef RD_PROTO_ADDRESS_H
#define RD_PROTO_ADDRESS_H

#include "core/error.h"

#include <stdbool.h>

#define RD_SYSTEM_SOCKET "/run/randd/randd.sock"

enum {
    RD_PATH_BYTES = 108, /* of sockaddr_un */
    RD_HOST_BYTES = 256,
    RD_ADDRESS_TEXT_BYTES = RD_HOST_BYTES + 16
};

typedef enum rd_address_kind {
    RD_ADDRESS_UNIX,
    RD_ADDRESS_TCP,
    RD_ADDRESS_TLS,
    RD_ADDRESS_LOCAL
} rd_address_kind;

typedef struct rd_address {
    rd_address_kind kind;
    uint16_t port; /* may be 0, with which a listener takes any free port */
    char path[RD_PATH_BYTES];
    char host[RD_HOST_BYTES]; /* a name or a numeric address, without brackets */
} rd_address;

/* Reads unix:PATH, HOST:PORT, [IPV6]:PORT, tls: before either of those two, or local. It resolves
 * no name. Errors: INVALID. */
randd_status rd_address_parse(rd_address *address, const char *text, rd_error *error);

/* The text that parses back to address. */
void rd_address_format(const rd_address *address, char text[RD_ADDRESS_TEXT_BYTES]);

/* The default socket of a daemon that is not a service: randd.sock in $XDG_RUNTIME_DIR, else in
 * /tmp/randd-UID. That last folder is made if create is set, and must be private to this user.
 * Errors: INVALID (too long), SYSTEM. */
randd_status rd_user_socket(rd_address *address, bool create, rd_error *error);

#endif
