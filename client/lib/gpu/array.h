/* A daemon's GPU allocation, mapped into this process. Its connection and the caller each hold a
 * reference, and dropping the last one unmaps it. */
#ifndef RD_CLIENT_GPU_ARRAY_H
#define RD_CLIENT_GPU_ARRAY_H

#include "gpu/driver.h"

#include <stdbool.h>

/* Gives the connection's reference, which randd_device_release drops. It leaves descriptor open.
 * Errors: DEVICE, NO_MEMORY. */
randd_status rd_array_import(const rd_gpu *gpu, int descriptor, size_t bytes,
                             randd_device_array **array, rd_error *error);

/* Adds the caller's reference. */
void rd_array_lend(randd_device_array *array, size_t used_bytes);
bool rd_array_is_lent(const randd_device_array *array);

#endif
