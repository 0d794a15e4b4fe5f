/* Intel MKL's Philox on one core. Its variants are its methods. */
#ifndef RD_BENCH_MKL_H
#define RD_BENCH_MKL_H

#include "bench/harness/calls.h"

typedef enum rd_mkl_work {
    RD_MKL_UNIFORM_F32,
    RD_MKL_NORMAL_F32,
    RD_MKL_NORMAL_F64,
    RD_MKL_GAMMA_F64 /* of shape 2.5 */
} rd_mkl_work;

/* For calls whose bytes are set. */
rd_side rd_mkl_side(rd_mkl_work work, rd_calls *calls);

#endif
