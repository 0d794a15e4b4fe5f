/* The CPU back end, for portable plans and host memory. */
#ifndef RD_DAEMON_BACKEND_CPU_H
#define RD_DAEMON_BACKEND_CPU_H

#include "core/cpu/generate.h"
#include "daemon/backend/backend.h"

/* Errors: NO_MEMORY. */
randd_status rd_cpu_open(rd_isa isa, unsigned workers, rd_backend **backend, rd_error *error);

#endif
