#include "bench/peers/mkl.h"

#ifdef RD_BENCH_MKL

#include "bench/harness/failure.h"

#include <mkl_vsl.h>

static const int normal_methods[] = {VSL_RNG_METHOD_GAUSSIAN_ICDF,
                                     VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2,
                                     VSL_RNG_METHOD_GAUSSIAN_BOXMULLER};
static const char *const normal_names[RD_LENGTH(normal_methods) + 1] = {"ICDF", "BOXMULLER2",
                                                                        "BOXMULLER"};

typedef struct generator {
    VSLStreamStatePtr stream;
    rd_mkl_work work;
} generator;

static int draw(const generator *mkl, void *out, size_t bytes, unsigned variant)
{
    MKL_INT floats = (MKL_INT)(bytes / sizeof(float));
    MKL_INT doubles = (MKL_INT)(bytes / sizeof(double));
    switch (mkl->work) {
    case RD_MKL_UNIFORM_F32:
        return vsRngUniform(VSL_RNG_METHOD_UNIFORM_STD, mkl->stream, floats, out, 0, 1);
    case RD_MKL_NORMAL_F32:
        return vsRngGaussian(normal_methods[variant], mkl->stream, floats, out, 0, 1);
    case RD_MKL_NORMAL_F64:
        return vdRngGaussian(normal_methods[variant], mkl->stream, doubles, out, 0, 1);
    default:
        return vdRngGamma(VSL_RNG_METHOD_GAMMA_GNORM, mkl->stream, doubles, out, 2.5, 0, 1);
    }
}

static void call(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)index;
    int status = draw(calls->self, calls->buffer, calls->bytes, variant);
    if (status != VSL_STATUS_OK)
        rd_fail_row("MKL gave status %d", status);
}

rd_side rd_mkl_side(rd_mkl_work work, rd_calls *calls)
{
    static generator mkl;
    if (!__builtin_cpu_is("intel"))
        return (rd_side){.missing = "it runs a slow path on processors that are not Intel's"};
    if (!mkl.stream &&
        vslNewStream(&mkl.stream, VSL_BRNG_PHILOX4X32X10, RD_BENCH_SEED) != VSL_STATUS_OK)
        rd_fail_row("MKL cannot make a Philox stream");
    mkl.work = work;
    calls->call = call;
    calls->self = &mkl;
    rd_side side = rd_calls_side(calls);
    if (work == RD_MKL_NORMAL_F32 || work == RD_MKL_NORMAL_F64)
        side.variants = normal_names;
    return side;
}

#else

rd_side rd_mkl_side(rd_mkl_work work, rd_calls *calls)
{
    (void)work;
    (void)calls;
    return (rd_side){.missing = "built without RANDD_MKL_ROOT"};
}

#endif
