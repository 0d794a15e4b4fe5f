/* The ceiling of one shared-memory client: a thread copies ready bytes into one of two slots, from
 * the GPU if there is one, while another reads the other slot. Its variants are slot sizes. */
#ifndef RD_BENCH_BARE_RING_H
#define RD_BENCH_BARE_RING_H

#include "bench/harness/compare.h"

rd_side rd_bare_ring(void);

#endif
