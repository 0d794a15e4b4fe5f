/* The part of cuRAND's host API that the daemon uses, found at run time so that neither the build
 * nor the start needs it. */
#ifndef RD_DAEMON_BACKEND_CURAND_API_H
#define RD_DAEMON_BACKEND_CURAND_API_H

#include "core/error.h"

typedef struct rd_curand_handle rd_curand_handle;

/* Each gives a curandStatus_t, which is 0 on success. */
typedef struct rd_curand_api {
    int (*get_version)(int *version);
    int (*create)(rd_curand_handle **handle, int type);
    int (*create_host)(rd_curand_handle **handle, int type);
    int (*destroy)(rd_curand_handle *handle);
    int (*set_seed)(rd_curand_handle *handle, unsigned long long seed);
    int (*set_offset)(rd_curand_handle *handle, unsigned long long offset);
    int (*set_ordering)(rd_curand_handle *handle, int ordering);
    int (*set_dimensions)(rd_curand_handle *handle, unsigned dimensions);
    int (*bits_u32)(rd_curand_handle *handle, unsigned *out, size_t count);
    int (*bits_u64)(rd_curand_handle *handle, unsigned long long *out, size_t count);
    int (*uniform_f32)(rd_curand_handle *handle, float *out, size_t count);
    int (*uniform_f64)(rd_curand_handle *handle, double *out, size_t count);
    int (*normal_f32)(rd_curand_handle *handle, float *out, size_t count, float mean, float stddev);
    int (*normal_f64)(rd_curand_handle *handle, double *out, size_t count, double mean,
                      double stddev);
    int (*lognormal_f32)(rd_curand_handle *handle, float *out, size_t count, float mean,
                         float stddev);
    int (*lognormal_f64)(rd_curand_handle *handle, double *out, size_t count, double mean,
                         double stddev);
    int (*poisson)(rd_curand_handle *handle, unsigned *out, size_t count, double lambda);
} rd_curand_api;

/* Loads $RANDD_CURAND_LIBRARY if that is set, else libcurand from the loader's path or a CUDA
 * toolkit. It stays loaded. Errors: UNSUPPORTED. */
randd_status rd_curand_load(rd_curand_api *api, rd_error *error);

/* Turns a curandStatus_t into a status; doing completes "cuRAND failed to". Errors: NO_MEMORY,
 * SERVER. */
randd_status rd_curand_check(int result, const char *doing, rd_error *error);

#endif
