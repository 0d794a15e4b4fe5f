/* Has several workers make one block. A ring for a GPU has a few large slots, which would
 * otherwise keep only as many cores busy. */
#ifndef RD_DAEMON_WORKERS_SPLIT_H
#define RD_DAEMON_WORKERS_SPLIT_H

#include "daemon/workers/worker_pool.h"

/* Submits a fill in parts of about part_bytes, or whole if it is no larger. The pool must be one
 * that neither refuses nor abandons a job. */
void rd_split_submit(rd_worker_pool *pool, rd_job *job, size_t part_bytes);

#endif
