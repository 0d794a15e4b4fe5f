/* The daemons that the benchmark starts for itself. */
#ifndef RD_BENCH_DAEMON_H
#define RD_BENCH_DAEMON_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct rd_daemon {
    pid_t pid;
    char *unix_path, *unix_address, *tcp_address;
    char *tls_address, *tls_identity; /* NULL without TLS; see certificate.h */
    uint16_t port, metrics_port;
    bool has_gpu, has_curand;
} rd_daemon;

typedef enum rd_daemon_kind {
    RD_DAEMON_DEFAULT,
    RD_DAEMON_CPU,
    RD_DAEMON_GPU, /* only where the default one has a GPU */
    RD_DAEMON_TLS, /* the default one with a TLS port too */
    RD_DAEMON_KINDS
} rd_daemon_kind;

/* Sets the folder for their sockets and certificates. */
void rd_daemons_use_folder(const char *folder);

/* Returns once it serves. */
rd_daemon rd_daemon_start(rd_daemon_kind kind);
void rd_daemon_stop(rd_daemon *daemon);
/* Does not wait for its work. Like the above, it fails the row if the daemon has died. */
void rd_daemon_kill(rd_daemon *daemon);

/* The daemons that rows share, each started on first use. The second gives the default one. */
const rd_daemon *rd_shared_daemon_of(rd_daemon_kind kind);
const rd_daemon *rd_shared_daemon(void);
void rd_shared_daemons_stop(void);

/* The sum of the series with this name, which may go on to their first labels. */
double rd_daemon_metric(const rd_daemon *daemon, const char *name);
/* Waits until it sends and maps no more. A client that never reads is served until its buffers are
 * full. */
void rd_daemon_await_stillness(const rd_daemon *daemon);

#endif
