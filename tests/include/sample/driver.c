/* Runs series of calls, on the host or with a thread for each. It is C, C++, CUDA and NVRTC source.
 * builds.py adds call_function, with a case for each function. */
#include <randd/sample.h>

typedef union argument {
    double real;
    int64_t integer;
    uint64_t bits;
} argument;

typedef struct step {
    uint64_t function, count;
    uint64_t out;   /* the first byte of its values */
    uint64_t index; /* of its first value, for an _at function */
    argument arguments[4];
} step;

typedef struct series {
    uint64_t first, steps;
} series;

typedef struct context {
    randd_rng *rng;
    uint64_t seed, stream, index; /* for an _at function */
    const argument *a;
    const double *arrays;
    unsigned char *out;
} context;

#ifdef __CUDACC__
#define LOCAL static __host__ __device__ __noinline__
#else
#define LOCAL static __attribute__((noinline))
#endif

#define PUT(type, value)                \
    const type made = value;            \
    memcpy(x->out, &made, sizeof made); \
    x->out += sizeof made

LOCAL void call_function(uint64_t function, context *x);

/* A series starts from its rng, and leaves that where it ends. */
LOCAL void run_series(series own, randd_rng *rng, const step *steps, const double *arrays,
                      unsigned char *out)
{
    for (const step *s = steps + own.first; s < steps + own.first + own.steps; s++) {
        context x = {rng, rng->seed, rng->stream, s->index, s->arguments, arrays, out + s->out};
        for (uint64_t i = 0; i < s->count; i++, x.index++)
            call_function(s->function, &x);
    }
}

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __CUDACC__
__global__ void run_in_threads(uint64_t count, const series *all, randd_rng *rngs,
                               const step *steps, const double *arrays, unsigned char *out)
{
    const uint64_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        run_series(all[i], rngs + i, steps, arrays, out);
}
#endif

#ifndef __CUDACC_RTC__
void run_on_host(uint64_t count, const series *all, randd_rng *rngs, const step *steps,
                 const double *arrays, unsigned char *out);

void run_on_host(uint64_t count, const series *all, randd_rng *rngs, const step *steps,
                 const double *arrays, unsigned char *out)
{
    for (uint64_t i = 0; i < count; i++)
        run_series(all[i], rngs + i, steps, arrays, out);
}
#endif

#ifdef __cplusplus
}
#endif
