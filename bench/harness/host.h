/* The hardware that the figures belong to. */
#ifndef RD_BENCH_HOST_H
#define RD_BENCH_HOST_H

#include <jansson.h>

/* An object of strings. It starts no CUDA context. */
json_t *rd_describe_host(void);

#endif
