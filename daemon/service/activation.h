/* Listening sockets that systemd passes in. They are systemd's: never unlink or shut down one. */
#ifndef RD_DAEMON_SERVICE_ACTIVATION_H
#define RD_DAEMON_SERVICE_ACTIVATION_H

#include "core/error.h"

#include <stdbool.h>

typedef struct rd_activated_socket {
    int descriptor; /* listening, non-blocking, close-on-exec; Unix, IPv4 or IPv6 */
    bool tls;       /* its unit says FileDescriptorName=tls */
} rd_activated_socket;

/* Call it once, before any thread starts. count is 0 when the daemon was not activated. */
randd_status rd_activated_sockets(rd_activated_socket *sockets, size_t capacity, size_t *count,
                                  rd_error *error);

#endif
