/* The sockets on which the daemon listens. */
#ifndef RD_DAEMON_IO_LISTENER_H
#define RD_DAEMON_IO_LISTENER_H

#include "daemon/config/config.h"
#include "proto/address.h"

#include <sys/stat.h>

enum {
    RD_MAX_LISTENERS = 64
};

typedef struct rd_listener {
    int socket;
    rd_address address;
    bool owns_file; /* a Unix socket that the daemon made, and so removes */
    struct stat file;
} rd_listener;

typedef struct rd_listeners {
    size_t count;
    rd_listener items[RD_MAX_LISTENERS];
} rd_listeners;

/* Takes systemd's sockets and opens those of config; with neither, the default one. Call it before
 * any thread that makes files or reads the environment, and close after an error too. Errors:
 * INVALID, SYSTEM. */
randd_status rd_listeners_open(rd_listeners *listeners, const rd_config *config, rd_error *error);
void rd_listeners_close(rd_listeners *listeners);

#endif
