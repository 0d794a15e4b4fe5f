/* The daemon from start to stop, on the main thread. */
#ifndef RD_DAEMON_IO_SERVER_H
#define RD_DAEMON_IO_SERVER_H

#include "daemon/config/config.h"

/* Serves until SIGTERM or SIGINT; the arguments are read again at SIGHUP. Call it before any thread
 * starts. Errors: INVALID (bad settings), and others. Sets gpu_lost if threads may be stuck in the
 * GPU's driver, in which case nothing is freed and exit handlers must not run. */
randd_status rd_serve(int argc, char *const argv[], const rd_config *config, bool *gpu_lost,
                      rd_error *error);

#endif
