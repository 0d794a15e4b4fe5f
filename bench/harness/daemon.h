/* The daemons that the benchmark starts for itself. */
#ifndef RD_BENCH_DAEMON_H
#define RD_BENCH_DAEMON_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct rd_daemon {
    pid_t pid;
    char *unix_path, *unix_address, *tcp_address;
    uint16_t port, metrics_port;
    bool has_gpu;
} rd_daemon;

/* Sets the folder for their sockets. */
void rd_daemons_use_folder(const char *folder);

/* Returns once it serves. backend NULL: the default. */
rd_daemon rd_daemon_start(const char *backend);
void rd_daemon_stop(rd_daemon *daemon);

/* The daemon that rows share, started on first use. */
const rd_daemon *rd_shared_daemon(void);
void rd_shared_daemon_stop(void);

/* The sum of the series with this name, over all their labels. */
double rd_daemon_metric(const rd_daemon *daemon, const char *name);

#endif
