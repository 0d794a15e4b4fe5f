/* The ways in which one tenant can load the daemon. */
#ifndef RD_BENCH_NEIGHBOURS_H
#define RD_BENCH_NEIGHBOURS_H

#include "bench/peers/crowd.h"

/* The last has no name. */
extern const rd_neighbour rd_neighbours[];

/* The reason why it cannot run on this host, or NULL. Call it before starting the neighbour. */
const char *rd_neighbour_missing(const rd_neighbour *neighbour);

#endif
