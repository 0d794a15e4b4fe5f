/* Written by make_sample_functions.py. <randd/sample.h> says what these do. */
#ifndef RD_SAMPLE_FUNCTIONS_H
#define RD_SAMPLE_FUNCTIONS_H
/* clang-format off */

#include <randd/sample/distributions/bits.h>
#define RD_NAME rd_bits
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x11U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_bits_call(rd_call *call, rd_dtype dtype)
{
    const bool narrow = dtype == RD_U32;
    rd_call_begin(call, 0, 0, dtype, narrow ? 1 : 2, 1, false);
    return call;
}

RD_INLINE uint32_t randd_rng_bits(randd_rng *rng)
{
    rd_call call;
    return (uint32_t)rd_bits_next(rng, rd_bits_call(&call, RD_U32), NULL).integer[0];
}

RD_INLINE uint32_t randd_bits_at(uint64_t seed, uint64_t stream, uint64_t index)
{
    rd_call call;
    return (uint32_t)rd_bits_at(seed, stream, index, rd_bits_call(&call, RD_U32)).integer[0];
}

RD_INLINE uint64_t randd_rng_bits_u64(randd_rng *rng)
{
    rd_call call;
    return rd_bits_next(rng, rd_bits_call(&call, RD_U64), NULL).integer[0];
}

RD_INLINE uint64_t randd_bits_u64_at(uint64_t seed, uint64_t stream, uint64_t index)
{
    rd_call call;
    return rd_bits_at(seed, stream, index, rd_bits_call(&call, RD_U64)).integer[0];
}

#include <randd/sample/distributions/uniform.h>
#define RD_NAME rd_uniform
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_uniform_call(rd_call *call, rd_dtype dtype, double low, double high)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 1, 0, dtype, narrow ? 1 : 2, 1, false);
    rd_give_real(call, 0, low, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, high, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_bits(call, 2, 0, false);
    return call;
}

RD_INLINE double randd_rng_uniform(randd_rng *rng, double low, double high)
{
    rd_call call;
    return rd_uniform_next(rng, rd_uniform_call(&call, RD_F64, low, high), NULL).real[0];
}

RD_INLINE double randd_uniform_at(uint64_t seed, uint64_t stream, uint64_t index, double low,
                                  double high)
{
    rd_call call;
    return rd_uniform_at(seed, stream, index, rd_uniform_call(&call, RD_F64, low, high)).real[0];
}

RD_INLINE float randd_rng_uniform_f32(randd_rng *rng, double low, double high)
{
    rd_call call;
    return rd_f32_of(rd_uniform_next(rng, rd_uniform_call(&call, RD_F32, low, high), NULL), 0);
}

RD_INLINE float randd_uniform_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double low,
                                     double high)
{
    rd_call call;
    return rd_f32_of(rd_uniform_at(seed, stream, index, rd_uniform_call(&call, RD_F32, low, high)),
        0);
}

RD_INLINE const rd_call *rd_uniform_closed_call(rd_call *call, rd_dtype dtype, double low,
                                                double high)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 1, 0, dtype, narrow ? 1 : 2, 1, false);
    rd_give_real(call, 0, low, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, high, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_bits(call, 2, 1, false);
    return call;
}

RD_INLINE double randd_rng_uniform_closed(randd_rng *rng, double low, double high)
{
    rd_call call;
    return rd_uniform_next(rng, rd_uniform_closed_call(&call, RD_F64, low, high), NULL).real[0];
}

RD_INLINE double randd_uniform_closed_at(uint64_t seed, uint64_t stream, uint64_t index, double low,
                                         double high)
{
    rd_call call;
    return rd_uniform_at(seed, stream, index, rd_uniform_closed_call(&call, RD_F64, low,
        high)).real[0];
}

RD_INLINE float randd_rng_uniform_closed_f32(randd_rng *rng, double low, double high)
{
    rd_call call;
    return rd_f32_of(rd_uniform_next(rng, rd_uniform_closed_call(&call, RD_F32, low, high), NULL),
        0);
}

RD_INLINE float randd_uniform_closed_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                            double low, double high)
{
    rd_call call;
    return rd_f32_of(rd_uniform_at(seed, stream, index, rd_uniform_closed_call(&call, RD_F32, low,
        high)), 0);
}

#include <randd/sample/distributions/normal.h>
#define RD_NAME rd_normal
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x111111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_normal_call(rd_call *call, rd_dtype dtype, double mean, double stddev)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 2, 0, dtype, narrow ? 2 : 4, 2, true);
    rd_give_real(call, 0, mean, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, stddev, 0, narrow ? 1e+36 : 1e+306);
    rd_give_bits(call, 2, 0, false);
    return call;
}

RD_INLINE double randd_rng_normal(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_normal_next(rng, rd_normal_call(&call, RD_F64, mean, stddev), NULL).real[0];
}

RD_INLINE double randd_normal_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                                 double stddev)
{
    rd_call call;
    return rd_normal_at(seed, stream, index, rd_normal_call(&call, RD_F64, mean, stddev)).real[0];
}

RD_INLINE float randd_rng_normal_f32(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_f32_of(rd_normal_next(rng, rd_normal_call(&call, RD_F32, mean, stddev), NULL), 0);
}

RD_INLINE float randd_normal_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                                    double stddev)
{
    rd_call call;
    return rd_f32_of(rd_normal_at(seed, stream, index, rd_normal_call(&call, RD_F32, mean, stddev)),
        0);
}

RD_INLINE const rd_call *rd_normal_polar_call(rd_call *call, rd_dtype dtype, double mean,
                                              double stddev)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 2, 1, dtype, 4, 2, false);
    rd_give_real(call, 0, mean, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, stddev, 0, narrow ? 1e+36 : 1e+306);
    rd_give_bits(call, 2, 1, false);
    return call;
}

RD_INLINE double randd_rng_normal_polar(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_normal_next(rng, rd_normal_polar_call(&call, RD_F64, mean, stddev), NULL).real[0];
}

RD_INLINE double randd_normal_polar_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                                       double stddev)
{
    rd_call call;
    return rd_normal_at(seed, stream, index, rd_normal_polar_call(&call, RD_F64, mean,
        stddev)).real[0];
}

RD_INLINE float randd_rng_normal_polar_f32(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_f32_of(rd_normal_next(rng, rd_normal_polar_call(&call, RD_F32, mean, stddev), NULL),
        0);
}

RD_INLINE float randd_normal_polar_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                          double mean, double stddev)
{
    rd_call call;
    return rd_f32_of(rd_normal_at(seed, stream, index, rd_normal_polar_call(&call, RD_F32, mean,
        stddev)), 0);
}

RD_INLINE const rd_call *rd_normal_inverse_call(rd_call *call, rd_dtype dtype, double mean,
                                                double stddev)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 2, 2, dtype, narrow ? 1 : 2, 1, false);
    rd_give_real(call, 0, mean, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, stddev, 0, narrow ? 1e+36 : 1e+306);
    rd_give_bits(call, 2, 2, false);
    return call;
}

RD_INLINE double randd_rng_normal_inverse(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_normal_next(rng, rd_normal_inverse_call(&call, RD_F64, mean, stddev), NULL).real[0];
}

RD_INLINE double randd_normal_inverse_at(uint64_t seed, uint64_t stream, uint64_t index,
                                         double mean, double stddev)
{
    rd_call call;
    return rd_normal_at(seed, stream, index, rd_normal_inverse_call(&call, RD_F64, mean,
        stddev)).real[0];
}

RD_INLINE float randd_rng_normal_inverse_f32(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_f32_of(rd_normal_next(rng, rd_normal_inverse_call(&call, RD_F32, mean, stddev), NULL),
        0);
}

RD_INLINE float randd_normal_inverse_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                            double mean, double stddev)
{
    rd_call call;
    return rd_f32_of(rd_normal_at(seed, stream, index, rd_normal_inverse_call(&call, RD_F32, mean,
        stddev)), 0);
}

#include <randd/sample/distributions/lognormal.h>
#define RD_NAME rd_lognormal
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x11U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_lognormal_call(rd_call *call, rd_dtype dtype, double mean,
                                           double stddev)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 3, 0, dtype, narrow ? 2 : 4, 2, true);
    rd_give_real(call, 0, mean, narrow ? -87 : -708, narrow ? 87 : 708);
    rd_give_real(call, 1, stddev, 0, narrow ? 12.8 : 81);
    return call;
}

RD_INLINE double randd_rng_lognormal(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_lognormal_next(rng, rd_lognormal_call(&call, RD_F64, mean, stddev), NULL).real[0];
}

RD_INLINE double randd_lognormal_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                                    double stddev)
{
    rd_call call;
    return rd_lognormal_at(seed, stream, index, rd_lognormal_call(&call, RD_F64, mean,
        stddev)).real[0];
}

RD_INLINE float randd_rng_lognormal_f32(randd_rng *rng, double mean, double stddev)
{
    rd_call call;
    return rd_f32_of(rd_lognormal_next(rng, rd_lognormal_call(&call, RD_F32, mean, stddev), NULL),
        0);
}

RD_INLINE float randd_lognormal_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                                       double stddev)
{
    rd_call call;
    return rd_f32_of(rd_lognormal_at(seed, stream, index, rd_lognormal_call(&call, RD_F32, mean,
        stddev)), 0);
}

#include <randd/sample/distributions/exponential.h>
#define RD_NAME rd_exponential
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x11U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_exponential_call(rd_call *call, rd_dtype dtype, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 4, 0, dtype, narrow ? 1 : 2, 1, false);
    rd_give_real(call, 0, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_exponential(randd_rng *rng, double scale)
{
    rd_call call;
    return rd_exponential_next(rng, rd_exponential_call(&call, RD_F64, scale), NULL).real[0];
}

RD_INLINE double randd_exponential_at(uint64_t seed, uint64_t stream, uint64_t index, double scale)
{
    rd_call call;
    return rd_exponential_at(seed, stream, index, rd_exponential_call(&call, RD_F64,
        scale)).real[0];
}

RD_INLINE float randd_rng_exponential_f32(randd_rng *rng, double scale)
{
    rd_call call;
    return rd_f32_of(rd_exponential_next(rng, rd_exponential_call(&call, RD_F32, scale), NULL), 0);
}

RD_INLINE float randd_exponential_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                         double scale)
{
    rd_call call;
    return rd_f32_of(rd_exponential_at(seed, stream, index, rd_exponential_call(&call, RD_F32,
        scale)), 0);
}

#include <randd/sample/distributions/gamma.h>
#define RD_NAME rd_gamma
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x121U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_gamma_call(rd_call *call, rd_dtype dtype, double shape, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 5, 0, dtype, 4, 2, false);
    rd_give_real(call, 0, shape, 0, narrow ? 1e+36 : 1e+300);
    rd_give_real(call, 1, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_gamma(randd_rng *rng, double shape, double scale)
{
    rd_call call;
    return rd_gamma_next(rng, rd_gamma_call(&call, RD_F64, shape, scale), NULL).real[0];
}

RD_INLINE double randd_gamma_at(uint64_t seed, uint64_t stream, uint64_t index, double shape,
                                double scale)
{
    rd_call call;
    return rd_gamma_at(seed, stream, index, rd_gamma_call(&call, RD_F64, shape, scale)).real[0];
}

RD_INLINE float randd_rng_gamma_f32(randd_rng *rng, double shape, double scale)
{
    rd_call call;
    return rd_f32_of(rd_gamma_next(rng, rd_gamma_call(&call, RD_F32, shape, scale), NULL), 0);
}

RD_INLINE float randd_gamma_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double shape,
                                   double scale)
{
    rd_call call;
    return rd_f32_of(rd_gamma_at(seed, stream, index, rd_gamma_call(&call, RD_F32, shape, scale)),
        0);
}

#include <randd/sample/distributions/log_gamma.h>
#define RD_NAME rd_log_gamma
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x121U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_log_gamma_call(rd_call *call, rd_dtype dtype, double shape)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 6, 0, dtype, 4, 2, false);
    rd_give_real(call, 0, shape, narrow ? 1e-36 : 1e-300, 1e+300);
    return call;
}

RD_INLINE double randd_rng_log_gamma(randd_rng *rng, double shape)
{
    rd_call call;
    return rd_log_gamma_next(rng, rd_log_gamma_call(&call, RD_F64, shape), NULL).real[0];
}

RD_INLINE double randd_log_gamma_at(uint64_t seed, uint64_t stream, uint64_t index, double shape)
{
    rd_call call;
    return rd_log_gamma_at(seed, stream, index, rd_log_gamma_call(&call, RD_F64, shape)).real[0];
}

RD_INLINE float randd_rng_log_gamma_f32(randd_rng *rng, double shape)
{
    rd_call call;
    return rd_f32_of(rd_log_gamma_next(rng, rd_log_gamma_call(&call, RD_F32, shape), NULL), 0);
}

RD_INLINE float randd_log_gamma_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double shape)
{
    rd_call call;
    return rd_f32_of(rd_log_gamma_at(seed, stream, index, rd_log_gamma_call(&call, RD_F32, shape)),
        0);
}

#include <randd/sample/distributions/chi_square.h>
#define RD_NAME rd_chi_square
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x121U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_chi_square_call(rd_call *call, rd_dtype dtype, double df)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 7, 0, dtype, 4, 2, false);
    rd_give_real(call, 0, df, 5e-324, narrow ? 1e+36 : 1e+300);
    return call;
}

RD_INLINE double randd_rng_chi_square(randd_rng *rng, double df)
{
    rd_call call;
    return rd_chi_square_next(rng, rd_chi_square_call(&call, RD_F64, df), NULL).real[0];
}

RD_INLINE double randd_chi_square_at(uint64_t seed, uint64_t stream, uint64_t index, double df)
{
    rd_call call;
    return rd_chi_square_at(seed, stream, index, rd_chi_square_call(&call, RD_F64, df)).real[0];
}

RD_INLINE float randd_rng_chi_square_f32(randd_rng *rng, double df)
{
    rd_call call;
    return rd_f32_of(rd_chi_square_next(rng, rd_chi_square_call(&call, RD_F32, df), NULL), 0);
}

RD_INLINE float randd_chi_square_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double df)
{
    rd_call call;
    return rd_f32_of(rd_chi_square_at(seed, stream, index, rd_chi_square_call(&call, RD_F32, df)),
        0);
}

#include <randd/sample/distributions/beta.h>
#define RD_NAME rd_beta
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x21U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_beta_call(rd_call *call, rd_dtype dtype, double a, double b)
{
    rd_call_begin(call, 8, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, a, 1e-300, 1e+300);
    rd_give_real(call, 1, b, 1e-300, 1e+300);
    return call;
}

RD_INLINE double randd_rng_beta(randd_rng *rng, double a, double b)
{
    rd_call call;
    return rd_beta_next(rng, rd_beta_call(&call, RD_F64, a, b), NULL).real[0];
}

RD_INLINE double randd_beta_at(uint64_t seed, uint64_t stream, uint64_t index, double a, double b)
{
    rd_call call;
    return rd_beta_at(seed, stream, index, rd_beta_call(&call, RD_F64, a, b)).real[0];
}

RD_INLINE float randd_rng_beta_f32(randd_rng *rng, double a, double b)
{
    rd_call call;
    return rd_f32_of(rd_beta_next(rng, rd_beta_call(&call, RD_F32, a, b), NULL), 0);
}

RD_INLINE float randd_beta_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double a,
                                  double b)
{
    rd_call call;
    return rd_f32_of(rd_beta_at(seed, stream, index, rd_beta_call(&call, RD_F32, a, b)), 0);
}

#include <randd/sample/distributions/truncated_normal.h>
#define RD_NAME rd_truncated_normal
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x11U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_truncated_normal_call(rd_call *call, rd_dtype dtype, double mean,
                                                  double stddev, double low, double high)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 9, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, mean, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, stddev, 0, narrow ? 1e+36 : 1e+306);
    rd_give_real(call, 2, low, -RD_INFINITY, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 3, high, narrow ? -1e+38 : -1e+307, RD_INFINITY);
    return call;
}

RD_INLINE double randd_rng_truncated_normal(randd_rng *rng, double mean, double stddev, double low,
                                            double high)
{
    rd_call call;
    return rd_truncated_normal_next(rng, rd_truncated_normal_call(&call, RD_F64, mean, stddev, low,
        high), NULL).real[0];
}

RD_INLINE double randd_truncated_normal_at(uint64_t seed, uint64_t stream, uint64_t index,
                                           double mean, double stddev, double low, double high)
{
    rd_call call;
    return rd_truncated_normal_at(seed, stream, index, rd_truncated_normal_call(&call, RD_F64, mean,
        stddev, low, high)).real[0];
}

RD_INLINE float randd_rng_truncated_normal_f32(randd_rng *rng, double mean, double stddev,
                                               double low, double high)
{
    rd_call call;
    return rd_f32_of(rd_truncated_normal_next(rng, rd_truncated_normal_call(&call, RD_F32, mean,
        stddev, low, high), NULL), 0);
}

RD_INLINE float randd_truncated_normal_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                              double mean, double stddev, double low, double high)
{
    rd_call call;
    return rd_f32_of(rd_truncated_normal_at(seed, stream, index, rd_truncated_normal_call(&call,
        RD_F32, mean, stddev, low, high)), 0);
}

#include <randd/sample/distributions/student_t.h>
#define RD_NAME rd_student_t
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_student_t_call(rd_call *call, rd_dtype dtype, double df)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 10, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, df, narrow ? 0.42 : 0.06, 1e+280);
    return call;
}

RD_INLINE double randd_rng_student_t(randd_rng *rng, double df)
{
    rd_call call;
    return rd_student_t_next(rng, rd_student_t_call(&call, RD_F64, df), NULL).real[0];
}

RD_INLINE double randd_student_t_at(uint64_t seed, uint64_t stream, uint64_t index, double df)
{
    rd_call call;
    return rd_student_t_at(seed, stream, index, rd_student_t_call(&call, RD_F64, df)).real[0];
}

RD_INLINE float randd_rng_student_t_f32(randd_rng *rng, double df)
{
    rd_call call;
    return rd_f32_of(rd_student_t_next(rng, rd_student_t_call(&call, RD_F32, df), NULL), 0);
}

RD_INLINE float randd_student_t_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double df)
{
    rd_call call;
    return rd_f32_of(rd_student_t_at(seed, stream, index, rd_student_t_call(&call, RD_F32, df)), 0);
}

#include <randd/sample/distributions/f.h>
#define RD_NAME rd_f
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x21U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_f_call(rd_call *call, rd_dtype dtype, double dfnum, double dfden)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 11, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, dfnum, 1e-100, 1e+300);
    rd_give_real(call, 1, dfden, narrow ? 0.85 : 0.11, 1e+300);
    return call;
}

RD_INLINE double randd_rng_f(randd_rng *rng, double dfnum, double dfden)
{
    rd_call call;
    return rd_f_next(rng, rd_f_call(&call, RD_F64, dfnum, dfden), NULL).real[0];
}

RD_INLINE double randd_f_at(uint64_t seed, uint64_t stream, uint64_t index, double dfnum,
                            double dfden)
{
    rd_call call;
    return rd_f_at(seed, stream, index, rd_f_call(&call, RD_F64, dfnum, dfden)).real[0];
}

RD_INLINE float randd_rng_f_f32(randd_rng *rng, double dfnum, double dfden)
{
    rd_call call;
    return rd_f32_of(rd_f_next(rng, rd_f_call(&call, RD_F32, dfnum, dfden), NULL), 0);
}

RD_INLINE float randd_f_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double dfnum,
                               double dfden)
{
    rd_call call;
    return rd_f32_of(rd_f_at(seed, stream, index, rd_f_call(&call, RD_F32, dfnum, dfden)), 0);
}

#include <randd/sample/distributions/cauchy.h>
#define RD_NAME rd_cauchy
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_cauchy_call(rd_call *call, rd_dtype dtype, double loc, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 12, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, loc, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, scale, 0, narrow ? 1e+22 : 1e+291);
    return call;
}

RD_INLINE double randd_rng_cauchy(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_cauchy_next(rng, rd_cauchy_call(&call, RD_F64, loc, scale), NULL).real[0];
}

RD_INLINE double randd_cauchy_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                 double scale)
{
    rd_call call;
    return rd_cauchy_at(seed, stream, index, rd_cauchy_call(&call, RD_F64, loc, scale)).real[0];
}

RD_INLINE float randd_rng_cauchy_f32(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_f32_of(rd_cauchy_next(rng, rd_cauchy_call(&call, RD_F32, loc, scale), NULL), 0);
}

RD_INLINE float randd_cauchy_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                    double scale)
{
    rd_call call;
    return rd_f32_of(rd_cauchy_at(seed, stream, index, rd_cauchy_call(&call, RD_F32, loc, scale)),
        0);
}

#include <randd/sample/distributions/laplace.h>
#define RD_NAME rd_laplace
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_laplace_call(rd_call *call, rd_dtype dtype, double loc, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 13, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, loc, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_laplace(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_laplace_next(rng, rd_laplace_call(&call, RD_F64, loc, scale), NULL).real[0];
}

RD_INLINE double randd_laplace_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                  double scale)
{
    rd_call call;
    return rd_laplace_at(seed, stream, index, rd_laplace_call(&call, RD_F64, loc, scale)).real[0];
}

RD_INLINE float randd_rng_laplace_f32(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_f32_of(rd_laplace_next(rng, rd_laplace_call(&call, RD_F32, loc, scale), NULL), 0);
}

RD_INLINE float randd_laplace_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                     double scale)
{
    rd_call call;
    return rd_f32_of(rd_laplace_at(seed, stream, index, rd_laplace_call(&call, RD_F32, loc, scale)),
        0);
}

#include <randd/sample/distributions/logistic.h>
#define RD_NAME rd_logistic
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_logistic_call(rd_call *call, rd_dtype dtype, double loc, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 14, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, loc, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_logistic(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_logistic_next(rng, rd_logistic_call(&call, RD_F64, loc, scale), NULL).real[0];
}

RD_INLINE double randd_logistic_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                   double scale)
{
    rd_call call;
    return rd_logistic_at(seed, stream, index, rd_logistic_call(&call, RD_F64, loc, scale)).real[0];
}

RD_INLINE float randd_rng_logistic_f32(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_f32_of(rd_logistic_next(rng, rd_logistic_call(&call, RD_F32, loc, scale), NULL), 0);
}

RD_INLINE float randd_logistic_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                      double scale)
{
    rd_call call;
    return rd_f32_of(rd_logistic_at(seed, stream, index, rd_logistic_call(&call, RD_F32, loc,
        scale)), 0);
}

#include <randd/sample/distributions/gumbel.h>
#define RD_NAME rd_gumbel
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_gumbel_call(rd_call *call, rd_dtype dtype, double loc, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 15, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, loc, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_gumbel(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_gumbel_next(rng, rd_gumbel_call(&call, RD_F64, loc, scale), NULL).real[0];
}

RD_INLINE double randd_gumbel_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                 double scale)
{
    rd_call call;
    return rd_gumbel_at(seed, stream, index, rd_gumbel_call(&call, RD_F64, loc, scale)).real[0];
}

RD_INLINE float randd_rng_gumbel_f32(randd_rng *rng, double loc, double scale)
{
    rd_call call;
    return rd_f32_of(rd_gumbel_next(rng, rd_gumbel_call(&call, RD_F32, loc, scale), NULL), 0);
}

RD_INLINE float randd_gumbel_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double loc,
                                    double scale)
{
    rd_call call;
    return rd_f32_of(rd_gumbel_at(seed, stream, index, rd_gumbel_call(&call, RD_F32, loc, scale)),
        0);
}

#include <randd/sample/distributions/weibull.h>
#define RD_NAME rd_weibull
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_weibull_call(rd_call *call, rd_dtype dtype, double shape, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 16, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, shape, narrow ? 0.042 : 0.006, 1e+300);
    rd_give_real(call, 1, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_weibull(randd_rng *rng, double shape, double scale)
{
    rd_call call;
    return rd_weibull_next(rng, rd_weibull_call(&call, RD_F64, shape, scale), NULL).real[0];
}

RD_INLINE double randd_weibull_at(uint64_t seed, uint64_t stream, uint64_t index, double shape,
                                  double scale)
{
    rd_call call;
    return rd_weibull_at(seed, stream, index, rd_weibull_call(&call, RD_F64, shape, scale)).real[0];
}

RD_INLINE float randd_rng_weibull_f32(randd_rng *rng, double shape, double scale)
{
    rd_call call;
    return rd_f32_of(rd_weibull_next(rng, rd_weibull_call(&call, RD_F32, shape, scale), NULL), 0);
}

RD_INLINE float randd_weibull_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double shape,
                                     double scale)
{
    rd_call call;
    return rd_f32_of(rd_weibull_at(seed, stream, index, rd_weibull_call(&call, RD_F32, shape,
        scale)), 0);
}

#include <randd/sample/distributions/pareto.h>
#define RD_NAME rd_pareto
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_pareto_call(rd_call *call, rd_dtype dtype, double shape)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 17, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, shape, narrow ? 0.42 : 0.06, narrow ? 1e+20 : 1e+280);
    return call;
}

RD_INLINE double randd_rng_pareto(randd_rng *rng, double shape)
{
    rd_call call;
    return rd_pareto_next(rng, rd_pareto_call(&call, RD_F64, shape), NULL).real[0];
}

RD_INLINE double randd_pareto_at(uint64_t seed, uint64_t stream, uint64_t index, double shape)
{
    rd_call call;
    return rd_pareto_at(seed, stream, index, rd_pareto_call(&call, RD_F64, shape)).real[0];
}

RD_INLINE float randd_rng_pareto_f32(randd_rng *rng, double shape)
{
    rd_call call;
    return rd_f32_of(rd_pareto_next(rng, rd_pareto_call(&call, RD_F32, shape), NULL), 0);
}

RD_INLINE float randd_pareto_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double shape)
{
    rd_call call;
    return rd_f32_of(rd_pareto_at(seed, stream, index, rd_pareto_call(&call, RD_F32, shape)), 0);
}

#include <randd/sample/distributions/rayleigh.h>
#define RD_NAME rd_rayleigh
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_rayleigh_call(rd_call *call, rd_dtype dtype, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 18, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, scale, 0, narrow ? 1e+36 : 1e+306);
    return call;
}

RD_INLINE double randd_rng_rayleigh(randd_rng *rng, double scale)
{
    rd_call call;
    return rd_rayleigh_next(rng, rd_rayleigh_call(&call, RD_F64, scale), NULL).real[0];
}

RD_INLINE double randd_rayleigh_at(uint64_t seed, uint64_t stream, uint64_t index, double scale)
{
    rd_call call;
    return rd_rayleigh_at(seed, stream, index, rd_rayleigh_call(&call, RD_F64, scale)).real[0];
}

RD_INLINE float randd_rng_rayleigh_f32(randd_rng *rng, double scale)
{
    rd_call call;
    return rd_f32_of(rd_rayleigh_next(rng, rd_rayleigh_call(&call, RD_F32, scale), NULL), 0);
}

RD_INLINE float randd_rayleigh_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double scale)
{
    rd_call call;
    return rd_f32_of(rd_rayleigh_at(seed, stream, index, rd_rayleigh_call(&call, RD_F32, scale)),
        0);
}

#include <randd/sample/distributions/triangular.h>
#define RD_NAME rd_triangular
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_triangular_call(rd_call *call, rd_dtype dtype, double low, double mode,
                                            double high)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 19, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, low, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 1, mode, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    rd_give_real(call, 2, high, narrow ? -1e+38 : -1e+307, narrow ? 1e+38 : 1e+307);
    return call;
}

RD_INLINE double randd_rng_triangular(randd_rng *rng, double low, double mode, double high)
{
    rd_call call;
    return rd_triangular_next(rng, rd_triangular_call(&call, RD_F64, low, mode, high),
        NULL).real[0];
}

RD_INLINE double randd_triangular_at(uint64_t seed, uint64_t stream, uint64_t index, double low,
                                     double mode, double high)
{
    rd_call call;
    return rd_triangular_at(seed, stream, index, rd_triangular_call(&call, RD_F64, low, mode,
        high)).real[0];
}

RD_INLINE float randd_rng_triangular_f32(randd_rng *rng, double low, double mode, double high)
{
    rd_call call;
    return rd_f32_of(rd_triangular_next(rng, rd_triangular_call(&call, RD_F32, low, mode, high),
        NULL), 0);
}

RD_INLINE float randd_triangular_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double low,
                                        double mode, double high)
{
    rd_call call;
    return rd_f32_of(rd_triangular_at(seed, stream, index, rd_triangular_call(&call, RD_F32, low,
        mode, high)), 0);
}

#include <randd/sample/distributions/wald.h>
#define RD_NAME rd_wald
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x2U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_wald_call(rd_call *call, rd_dtype dtype, double mean, double scale)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 20, 0, dtype, 4, 2, false);
    rd_give_real(call, 0, mean, narrow ? 1e-30 : 1e-75, narrow ? 1e+22 : 1e+75);
    rd_give_real(call, 1, scale, narrow ? 1e-30 : 1e-75, 1e+75);
    return call;
}

RD_INLINE double randd_rng_wald(randd_rng *rng, double mean, double scale)
{
    rd_call call;
    return rd_wald_next(rng, rd_wald_call(&call, RD_F64, mean, scale), NULL).real[0];
}

RD_INLINE double randd_wald_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                               double scale)
{
    rd_call call;
    return rd_wald_at(seed, stream, index, rd_wald_call(&call, RD_F64, mean, scale)).real[0];
}

RD_INLINE float randd_rng_wald_f32(randd_rng *rng, double mean, double scale)
{
    rd_call call;
    return rd_f32_of(rd_wald_next(rng, rd_wald_call(&call, RD_F32, mean, scale), NULL), 0);
}

RD_INLINE float randd_wald_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double mean,
                                  double scale)
{
    rd_call call;
    return rd_f32_of(rd_wald_at(seed, stream, index, rd_wald_call(&call, RD_F32, mean, scale)), 0);
}

#include <randd/sample/distributions/von_mises.h>
#define RD_NAME rd_von_mises
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_von_mises_call(rd_call *call, rd_dtype dtype, double mu, double kappa)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 21, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, mu, -1000000000000000, 1000000000000000);
    rd_give_real(call, 1, kappa, 0, narrow ? 1e+60 : 1e+150);
    return call;
}

RD_INLINE double randd_rng_von_mises(randd_rng *rng, double mu, double kappa)
{
    rd_call call;
    return rd_von_mises_next(rng, rd_von_mises_call(&call, RD_F64, mu, kappa), NULL).real[0];
}

RD_INLINE double randd_von_mises_at(uint64_t seed, uint64_t stream, uint64_t index, double mu,
                                    double kappa)
{
    rd_call call;
    return rd_von_mises_at(seed, stream, index, rd_von_mises_call(&call, RD_F64, mu,
        kappa)).real[0];
}

RD_INLINE float randd_rng_von_mises_f32(randd_rng *rng, double mu, double kappa)
{
    rd_call call;
    return rd_f32_of(rd_von_mises_next(rng, rd_von_mises_call(&call, RD_F32, mu, kappa), NULL), 0);
}

RD_INLINE float randd_von_mises_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double mu,
                                       double kappa)
{
    rd_call call;
    return rd_f32_of(rd_von_mises_at(seed, stream, index, rd_von_mises_call(&call, RD_F32, mu,
        kappa)), 0);
}

#include <randd/sample/distributions/sphere.h>
#define RD_NAME rd_sphere
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

#define RD_SPHERE_ENTRY 22

#include <randd/sample/distributions/integers.h>
#define RD_NAME rd_integers
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x11U
#define RD_AGREEMENT rd_integers_couplings_agree
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_integers_call(rd_call *call, rd_dtype dtype, uint64_t low,
                                          uint64_t high)
{
    rd_call_begin(call, 25, 0, dtype, 4, 2, false);
    rd_give_bits(call, 0, low, (dtype == RD_I64 || dtype == RD_I32) && low >> 63);
    rd_give_bits(call, 1, high, (dtype == RD_I64 || dtype == RD_I32) && high >> 63);
    return call;
}

RD_INLINE int64_t randd_rng_integers(randd_rng *rng, int64_t low, int64_t high)
{
    rd_call call;
    return (int64_t)rd_integers_next(rng, rd_integers_call(&call, RD_I64, (uint64_t)low,
        (uint64_t)high), NULL).integer[0];
}

RD_INLINE int64_t randd_integers_at(uint64_t seed, uint64_t stream, uint64_t index, int64_t low,
                                    int64_t high)
{
    rd_call call;
    return (int64_t)rd_integers_at(seed, stream, index, rd_integers_call(&call, RD_I64,
        (uint64_t)low, (uint64_t)high)).integer[0];
}

RD_INLINE int32_t randd_rng_integers_i32(randd_rng *rng, int64_t low, int64_t high)
{
    rd_call call;
    return (int32_t)rd_integers_next(rng, rd_integers_call(&call, RD_I32, (uint64_t)low,
        (uint64_t)high), NULL).integer[0];
}

RD_INLINE int32_t randd_integers_i32_at(uint64_t seed, uint64_t stream, uint64_t index, int64_t low,
                                        int64_t high)
{
    rd_call call;
    return (int32_t)rd_integers_at(seed, stream, index, rd_integers_call(&call, RD_I32,
        (uint64_t)low, (uint64_t)high)).integer[0];
}

RD_INLINE uint32_t randd_rng_integers_u32(randd_rng *rng, uint64_t low, uint64_t high)
{
    rd_call call;
    return (uint32_t)rd_integers_next(rng, rd_integers_call(&call, RD_U32, low, high),
        NULL).integer[0];
}

RD_INLINE uint32_t randd_integers_u32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                         uint64_t low, uint64_t high)
{
    rd_call call;
    return (uint32_t)rd_integers_at(seed, stream, index, rd_integers_call(&call, RD_U32, low,
        high)).integer[0];
}

RD_INLINE uint64_t randd_rng_integers_u64(randd_rng *rng, uint64_t low, uint64_t high)
{
    rd_call call;
    return rd_integers_next(rng, rd_integers_call(&call, RD_U64, low, high), NULL).integer[0];
}

RD_INLINE uint64_t randd_integers_u64_at(uint64_t seed, uint64_t stream, uint64_t index,
                                         uint64_t low, uint64_t high)
{
    rd_call call;
    return rd_integers_at(seed, stream, index, rd_integers_call(&call, RD_U64, low,
        high)).integer[0];
}

#include <randd/sample/distributions/bernoulli.h>
#define RD_NAME rd_bernoulli
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_bernoulli_call(rd_call *call, rd_dtype dtype, double p)
{
    rd_call_begin(call, 26, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, p, 0, 1);
    return call;
}

RD_INLINE int64_t randd_rng_bernoulli(randd_rng *rng, double p)
{
    rd_call call;
    return (int64_t)rd_bernoulli_next(rng, rd_bernoulli_call(&call, RD_I64, p), NULL).integer[0];
}

RD_INLINE int64_t randd_bernoulli_at(uint64_t seed, uint64_t stream, uint64_t index, double p)
{
    rd_call call;
    return (int64_t)rd_bernoulli_at(seed, stream, index, rd_bernoulli_call(&call, RD_I64,
        p)).integer[0];
}

RD_INLINE int32_t randd_rng_bernoulli_i32(randd_rng *rng, double p)
{
    rd_call call;
    return (int32_t)rd_bernoulli_next(rng, rd_bernoulli_call(&call, RD_I32, p), NULL).integer[0];
}

RD_INLINE int32_t randd_bernoulli_i32_at(uint64_t seed, uint64_t stream, uint64_t index, double p)
{
    rd_call call;
    return (int32_t)rd_bernoulli_at(seed, stream, index, rd_bernoulli_call(&call, RD_I32,
        p)).integer[0];
}

#include <randd/sample/distributions/poisson.h>
#define RD_NAME rd_poisson
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_poisson_call(rd_call *call, rd_dtype dtype, double lambda)
{
    const bool narrow = dtype == RD_I32;
    rd_call_begin(call, 27, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, lambda, 0, narrow ? 2140000000 : 1000000000000000);
    return call;
}

RD_INLINE int64_t randd_rng_poisson(randd_rng *rng, double lambda)
{
    rd_call call;
    return (int64_t)rd_poisson_next(rng, rd_poisson_call(&call, RD_I64, lambda), NULL).integer[0];
}

RD_INLINE int64_t randd_poisson_at(uint64_t seed, uint64_t stream, uint64_t index, double lambda)
{
    rd_call call;
    return (int64_t)rd_poisson_at(seed, stream, index, rd_poisson_call(&call, RD_I64,
        lambda)).integer[0];
}

RD_INLINE int32_t randd_rng_poisson_i32(randd_rng *rng, double lambda)
{
    rd_call call;
    return (int32_t)rd_poisson_next(rng, rd_poisson_call(&call, RD_I32, lambda), NULL).integer[0];
}

RD_INLINE int32_t randd_poisson_i32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                       double lambda)
{
    rd_call call;
    return (int32_t)rd_poisson_at(seed, stream, index, rd_poisson_call(&call, RD_I32,
        lambda)).integer[0];
}

#include <randd/sample/distributions/binomial.h>
#define RD_NAME rd_binomial
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_binomial_call(rd_call *call, rd_dtype dtype, int64_t n, double p)
{
    rd_call_begin(call, 28, 0, dtype, 4, 1, false);
    rd_give_integer(call, 0, n, 0, 1000000000000000);
    rd_give_real(call, 1, p, 0, 1);
    return call;
}

RD_INLINE int64_t randd_rng_binomial(randd_rng *rng, int64_t n, double p)
{
    rd_call call;
    return (int64_t)rd_binomial_next(rng, rd_binomial_call(&call, RD_I64, n, p), NULL).integer[0];
}

RD_INLINE int64_t randd_binomial_at(uint64_t seed, uint64_t stream, uint64_t index, int64_t n,
                                    double p)
{
    rd_call call;
    return (int64_t)rd_binomial_at(seed, stream, index, rd_binomial_call(&call, RD_I64, n,
        p)).integer[0];
}

RD_INLINE int32_t randd_rng_binomial_i32(randd_rng *rng, int64_t n, double p)
{
    rd_call call;
    return (int32_t)rd_binomial_next(rng, rd_binomial_call(&call, RD_I32, n, p), NULL).integer[0];
}

RD_INLINE int32_t randd_binomial_i32_at(uint64_t seed, uint64_t stream, uint64_t index, int64_t n,
                                        double p)
{
    rd_call call;
    return (int32_t)rd_binomial_at(seed, stream, index, rd_binomial_call(&call, RD_I32, n,
        p)).integer[0];
}

#include <randd/sample/distributions/geometric.h>
#define RD_NAME rd_geometric
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_geometric_call(rd_call *call, rd_dtype dtype, double p)
{
    const bool narrow = dtype == RD_I32;
    rd_call_begin(call, 29, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, p, narrow ? 2.1e-08 : 1e-12, 1);
    return call;
}

RD_INLINE int64_t randd_rng_geometric(randd_rng *rng, double p)
{
    rd_call call;
    return (int64_t)rd_geometric_next(rng, rd_geometric_call(&call, RD_I64, p), NULL).integer[0];
}

RD_INLINE int64_t randd_geometric_at(uint64_t seed, uint64_t stream, uint64_t index, double p)
{
    rd_call call;
    return (int64_t)rd_geometric_at(seed, stream, index, rd_geometric_call(&call, RD_I64,
        p)).integer[0];
}

RD_INLINE int32_t randd_rng_geometric_i32(randd_rng *rng, double p)
{
    rd_call call;
    return (int32_t)rd_geometric_next(rng, rd_geometric_call(&call, RD_I32, p), NULL).integer[0];
}

RD_INLINE int32_t randd_geometric_i32_at(uint64_t seed, uint64_t stream, uint64_t index, double p)
{
    rd_call call;
    return (int32_t)rd_geometric_at(seed, stream, index, rd_geometric_call(&call, RD_I32,
        p)).integer[0];
}

#include <randd/sample/distributions/negative_binomial.h>
#define RD_NAME rd_negative_binomial
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x2111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_negative_binomial_call(rd_call *call, rd_dtype dtype, double n,
                                                   double p)
{
    rd_call_begin(call, 30, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, n, 1e-100, 1000000000000000);
    rd_give_real(call, 1, p, 1e-12, 1);
    return call;
}

RD_INLINE int64_t randd_rng_negative_binomial(randd_rng *rng, double n, double p)
{
    rd_call call;
    return (int64_t)rd_negative_binomial_next(rng, rd_negative_binomial_call(&call, RD_I64, n, p),
        NULL).integer[0];
}

RD_INLINE int64_t randd_negative_binomial_at(uint64_t seed, uint64_t stream, uint64_t index,
                                             double n, double p)
{
    rd_call call;
    return (int64_t)rd_negative_binomial_at(seed, stream, index, rd_negative_binomial_call(&call,
        RD_I64, n, p)).integer[0];
}

RD_INLINE int32_t randd_rng_negative_binomial_i32(randd_rng *rng, double n, double p)
{
    rd_call call;
    return (int32_t)rd_negative_binomial_next(rng, rd_negative_binomial_call(&call, RD_I32, n, p),
        NULL).integer[0];
}

RD_INLINE int32_t randd_negative_binomial_i32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                                 double n, double p)
{
    rd_call call;
    return (int32_t)rd_negative_binomial_at(seed, stream, index, rd_negative_binomial_call(&call,
        RD_I32, n, p)).integer[0];
}

#include <randd/sample/distributions/categorical.h>
#define RD_NAME rd_categorical
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_categorical_call(rd_call *call, rd_dtype dtype, const double *weights,
                                             size_t length)
{
    rd_call_begin(call, 31, 0, dtype, 2, 1, false);
    rd_give_array(call, 0, weights, length, 1048576, 0, 1e+308);
    return call;
}

RD_INLINE int64_t randd_rng_categorical(randd_rng *rng, const double *weights, size_t length)
{
    rd_call call;
    return (int64_t)rd_categorical_next(rng, rd_categorical_call(&call, RD_I64, weights, length),
        NULL).integer[0];
}

RD_INLINE int64_t randd_categorical_at(uint64_t seed, uint64_t stream, uint64_t index,
                                       const double *weights, size_t length)
{
    rd_call call;
    return (int64_t)rd_categorical_at(seed, stream, index, rd_categorical_call(&call, RD_I64,
        weights, length)).integer[0];
}

RD_INLINE int32_t randd_rng_categorical_i32(randd_rng *rng, const double *weights, size_t length)
{
    rd_call call;
    return (int32_t)rd_categorical_next(rng, rd_categorical_call(&call, RD_I32, weights, length),
        NULL).integer[0];
}

RD_INLINE int32_t randd_categorical_i32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                           const double *weights, size_t length)
{
    rd_call call;
    return (int32_t)rd_categorical_at(seed, stream, index, rd_categorical_call(&call, RD_I32,
        weights, length)).integer[0];
}

#include <randd/sample/distributions/noncentral_chi_square.h>
#define RD_NAME rd_noncentral_chi_square
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x31U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_noncentral_chi_square_call(rd_call *call, rd_dtype dtype, double df,
                                                       double nonc)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 37, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, df, 5e-324, narrow ? 1e+36 : 1e+300);
    rd_give_real(call, 1, nonc, 0, narrow ? 1e+36 : 1e+300);
    return call;
}

RD_INLINE double randd_rng_noncentral_chi_square(randd_rng *rng, double df, double nonc)
{
    rd_call call;
    return rd_noncentral_chi_square_next(rng, rd_noncentral_chi_square_call(&call, RD_F64, df,
        nonc), NULL).real[0];
}

RD_INLINE double randd_noncentral_chi_square_at(uint64_t seed, uint64_t stream, uint64_t index,
                                                double df, double nonc)
{
    rd_call call;
    return rd_noncentral_chi_square_at(seed, stream, index, rd_noncentral_chi_square_call(&call,
        RD_F64, df, nonc)).real[0];
}

RD_INLINE float randd_rng_noncentral_chi_square_f32(randd_rng *rng, double df, double nonc)
{
    rd_call call;
    return rd_f32_of(rd_noncentral_chi_square_next(rng, rd_noncentral_chi_square_call(&call, RD_F32,
        df, nonc), NULL), 0);
}

RD_INLINE float randd_noncentral_chi_square_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                                   double df, double nonc)
{
    rd_call call;
    return rd_f32_of(rd_noncentral_chi_square_at(seed, stream, index,
        rd_noncentral_chi_square_call(&call, RD_F32, df, nonc)), 0);
}

#include <randd/sample/distributions/noncentral_f.h>
#define RD_NAME rd_noncentral_f
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x42U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_noncentral_f_call(rd_call *call, rd_dtype dtype, double dfnum,
                                              double dfden, double nonc)
{
    const bool narrow = dtype == RD_F32;
    rd_call_begin(call, 38, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, dfnum, 1e-100, 1e+300);
    rd_give_real(call, 1, dfden, narrow ? 0.85 : 0.11, 1e+300);
    rd_give_real(call, 2, nonc, 0, 1e+300);
    return call;
}

RD_INLINE double randd_rng_noncentral_f(randd_rng *rng, double dfnum, double dfden, double nonc)
{
    rd_call call;
    return rd_noncentral_f_next(rng, rd_noncentral_f_call(&call, RD_F64, dfnum, dfden, nonc),
        NULL).real[0];
}

RD_INLINE double randd_noncentral_f_at(uint64_t seed, uint64_t stream, uint64_t index, double dfnum,
                                       double dfden, double nonc)
{
    rd_call call;
    return rd_noncentral_f_at(seed, stream, index, rd_noncentral_f_call(&call, RD_F64, dfnum, dfden,
        nonc)).real[0];
}

RD_INLINE float randd_rng_noncentral_f_f32(randd_rng *rng, double dfnum, double dfden, double nonc)
{
    rd_call call;
    return rd_f32_of(rd_noncentral_f_next(rng, rd_noncentral_f_call(&call, RD_F32, dfnum, dfden,
        nonc), NULL), 0);
}

RD_INLINE float randd_noncentral_f_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                          double dfnum, double dfden, double nonc)
{
    rd_call call;
    return rd_f32_of(rd_noncentral_f_at(seed, stream, index, rd_noncentral_f_call(&call, RD_F32,
        dfnum, dfden, nonc)), 0);
}

#include <randd/sample/distributions/power.h>
#define RD_NAME rd_power
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_power_call(rd_call *call, rd_dtype dtype, double shape)
{
    rd_call_begin(call, 39, 0, dtype, 2, 1, false);
    rd_give_real(call, 0, shape, 1e-300, 1e+300);
    return call;
}

RD_INLINE double randd_rng_power(randd_rng *rng, double shape)
{
    rd_call call;
    return rd_power_next(rng, rd_power_call(&call, RD_F64, shape), NULL).real[0];
}

RD_INLINE double randd_power_at(uint64_t seed, uint64_t stream, uint64_t index, double shape)
{
    rd_call call;
    return rd_power_at(seed, stream, index, rd_power_call(&call, RD_F64, shape)).real[0];
}

RD_INLINE float randd_rng_power_f32(randd_rng *rng, double shape)
{
    rd_call call;
    return rd_f32_of(rd_power_next(rng, rd_power_call(&call, RD_F32, shape), NULL), 0);
}

RD_INLINE float randd_power_f32_at(uint64_t seed, uint64_t stream, uint64_t index, double shape)
{
    rd_call call;
    return rd_f32_of(rd_power_at(seed, stream, index, rd_power_call(&call, RD_F32, shape)), 0);
}

#include <randd/sample/distributions/hypergeometric.h>
#define RD_NAME rd_hypergeometric
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x111U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_hypergeometric_call(rd_call *call, rd_dtype dtype, int64_t ngood,
                                                int64_t nbad, int64_t nsample)
{
    rd_call_begin(call, 40, 0, dtype, 4, 1, false);
    rd_give_integer(call, 0, ngood, 0, 1000000000000000);
    rd_give_integer(call, 1, nbad, 0, 1000000000000000);
    rd_give_integer(call, 2, nsample, 0, 1000000000000000);
    return call;
}

RD_INLINE int64_t randd_rng_hypergeometric(randd_rng *rng, int64_t ngood, int64_t nbad,
                                           int64_t nsample)
{
    rd_call call;
    return (int64_t)rd_hypergeometric_next(rng, rd_hypergeometric_call(&call, RD_I64, ngood, nbad,
        nsample), NULL).integer[0];
}

RD_INLINE int64_t randd_hypergeometric_at(uint64_t seed, uint64_t stream, uint64_t index,
                                          int64_t ngood, int64_t nbad, int64_t nsample)
{
    rd_call call;
    return (int64_t)rd_hypergeometric_at(seed, stream, index, rd_hypergeometric_call(&call, RD_I64,
        ngood, nbad, nsample)).integer[0];
}

RD_INLINE int32_t randd_rng_hypergeometric_i32(randd_rng *rng, int64_t ngood, int64_t nbad,
                                               int64_t nsample)
{
    rd_call call;
    return (int32_t)rd_hypergeometric_next(rng, rd_hypergeometric_call(&call, RD_I32, ngood, nbad,
        nsample), NULL).integer[0];
}

RD_INLINE int32_t randd_hypergeometric_i32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                              int64_t ngood, int64_t nbad, int64_t nsample)
{
    rd_call call;
    return (int32_t)rd_hypergeometric_at(seed, stream, index, rd_hypergeometric_call(&call, RD_I32,
        ngood, nbad, nsample)).integer[0];
}

#include <randd/sample/distributions/zipf.h>
#define RD_NAME rd_zipf
#define RD_CAN_REJECT 1
#define RD_BLOCKS 0x2U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_zipf_call(rd_call *call, rd_dtype dtype, double a)
{
    rd_call_begin(call, 41, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, a, 1.0000000000000002, 1e+300);
    return call;
}

RD_INLINE int64_t randd_rng_zipf(randd_rng *rng, double a)
{
    rd_call call;
    return (int64_t)rd_zipf_next(rng, rd_zipf_call(&call, RD_I64, a), NULL).integer[0];
}

RD_INLINE int64_t randd_zipf_at(uint64_t seed, uint64_t stream, uint64_t index, double a)
{
    rd_call call;
    return (int64_t)rd_zipf_at(seed, stream, index, rd_zipf_call(&call, RD_I64, a)).integer[0];
}

RD_INLINE int32_t randd_rng_zipf_i32(randd_rng *rng, double a)
{
    rd_call call;
    return (int32_t)rd_zipf_next(rng, rd_zipf_call(&call, RD_I32, a), NULL).integer[0];
}

RD_INLINE int32_t randd_zipf_i32_at(uint64_t seed, uint64_t stream, uint64_t index, double a)
{
    rd_call call;
    return (int32_t)rd_zipf_at(seed, stream, index, rd_zipf_call(&call, RD_I32, a)).integer[0];
}

#include <randd/sample/distributions/log_series.h>
#define RD_NAME rd_log_series
#define RD_CAN_REJECT 0
#define RD_BLOCKS 0x1U
#define RD_AGREEMENT NULL
#include <randd/sample/single.h>

RD_INLINE const rd_call *rd_log_series_call(rd_call *call, rd_dtype dtype, double p)
{
    const bool narrow = dtype == RD_I32;
    rd_call_begin(call, 42, 0, dtype, 4, 1, false);
    rd_give_real(call, 0, p, 0, narrow ? 0.999999979 : 0.9999999999999999);
    return call;
}

RD_INLINE int64_t randd_rng_log_series(randd_rng *rng, double p)
{
    rd_call call;
    return (int64_t)rd_log_series_next(rng, rd_log_series_call(&call, RD_I64, p), NULL).integer[0];
}

RD_INLINE int64_t randd_log_series_at(uint64_t seed, uint64_t stream, uint64_t index, double p)
{
    rd_call call;
    return (int64_t)rd_log_series_at(seed, stream, index, rd_log_series_call(&call, RD_I64,
        p)).integer[0];
}

RD_INLINE int32_t randd_rng_log_series_i32(randd_rng *rng, double p)
{
    rd_call call;
    return (int32_t)rd_log_series_next(rng, rd_log_series_call(&call, RD_I32, p), NULL).integer[0];
}

RD_INLINE int32_t randd_log_series_i32_at(uint64_t seed, uint64_t stream, uint64_t index, double p)
{
    rd_call call;
    return (int32_t)rd_log_series_at(seed, stream, index, rd_log_series_call(&call, RD_I32,
        p)).integer[0];
}

/* clang-format on */
#endif
