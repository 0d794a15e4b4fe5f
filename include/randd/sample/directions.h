/* The public functions for the sphere, whose value is a vector. */
#ifndef RD_SAMPLE_DIRECTIONS_H
#define RD_SAMPLE_DIRECTIONS_H

#include <randd/sample/functions.h>

RD_INLINE bool rd_sphere_has(int64_t dims)
{
    return dims >= 1 && dims <= RD_MAX_DIMS;
}

RD_INLINE rd_run_shape rd_sphere_shape(rd_dtype dtype, int64_t dims)
{
    uint32_t words = dims == 2 ? 2 : 4;
    uint32_t run = rd_run_code(RD_SPHERE_ENTRY, 0, dtype, words, 1);
    rd_run_shape shape = {run | ((uint32_t)dims - 1) << RD_RUN_DIMS, words, 1, false};
    return shape;
}

RD_INLINE void rd_store_element(rd_dtype dtype, rd_result value, void *out, int64_t index)
{
    if (dtype == RD_F32)
        ((float *)out)[index] = rd_f32_of(value, 0);
    else
        ((double *)out)[index] = value.real[0];
}

/* With nowhere to keep the normals in f64, it makes them twice: first for their length. */
RD_FUNCTION void rd_sphere_from_normals(const rd_sphere_constants *c, rd_draw draw, rd_dtype dtype,
                                        void *out)
{
    rd_fold fold = {0, 0};
    rd_result pair = rd_real(0);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < c->dims; i++) {
            if (i % 2 == 0)
                pair = rd_sphere_sample(c, RD_VECTOR, RD_SPHERE_NORMALS, draw, i / 2);
            const rd_term term = {RD_SPHERE_NORMALS, i, i, rd_pick(pair, i % 2).real[0]};
            if (pass == 0)
                fold = rd_sphere_fold(c, term, fold);
            else
                rd_store_element(dtype, rd_real(rd_sphere_finish(c, term, fold)), out, i);
        }
}

/* draw is NULL for a call that has failed. */
RD_INLINE void rd_sphere_write(const rd_draw *draw, rd_dtype dtype, int64_t dims, void *out)
{
    if (RD_UNLIKELY(!draw)) {
        for (int64_t i = 0; i < dims; i++)
            rd_store_element(dtype, rd_no_value(), out, i);
        return;
    }
    const rd_argument argument = {0, (uint64_t)dims, false, NULL, 0};
    const rd_inputs in = {&argument, dtype, false, true, false, 0};
    rd_sphere_constants c;
    uint32_t variant = rd_sphere_setup(&c, in).variant;
    if (variant == RD_SPHERE_NORMALS)
        rd_sphere_from_normals(&c, *draw, dtype, out);
    else
        rd_store(dtype, rd_sphere_sample(&c, RD_REJECTING, variant, *draw, 0), c.dims, out);
}

RD_INLINE void rd_sphere_write_next(randd_rng *rng, rd_dtype dtype, int64_t dims, void *out)
{
    rd_draw draw;
    if (rd_sphere_has(dims) &&
        rd_rng_take(rng, rd_sphere_shape(dtype, dims), NULL, 0, NULL, &draw)) {
        rd_sphere_write(&draw, dtype, dims, out);
    } else {
        rng->failed = 1;
        rd_sphere_write(NULL, dtype, dims, out);
    }
}

RD_INLINE void rd_sphere_write_at(uint64_t seed, uint64_t stream, uint64_t index, rd_dtype dtype,
                                  int64_t dims, void *out)
{
    rd_draw draw;
    if (rd_sphere_has(dims) && rd_draw_at(seed, stream, index, rd_sphere_shape(dtype, dims), &draw))
        rd_sphere_write(&draw, dtype, dims, out);
    else
        rd_sphere_write(NULL, dtype, dims, out);
}

/* A direction in space. */
RD_INLINE void randd_rng_sphere(randd_rng *rng, double out[3])
{
    rd_sphere_write_next(rng, RD_F64, 3, out);
}

RD_INLINE void randd_rng_sphere_f32(randd_rng *rng, float out[3])
{
    rd_sphere_write_next(rng, RD_F32, 3, out);
}

RD_INLINE void randd_sphere_at(uint64_t seed, uint64_t stream, uint64_t index, double out[3])
{
    rd_sphere_write_at(seed, stream, index, RD_F64, 3, out);
}

RD_INLINE void randd_sphere_f32_at(uint64_t seed, uint64_t stream, uint64_t index, float out[3])
{
    rd_sphere_write_at(seed, stream, index, RD_F32, 3, out);
}

/* A unit vector of dims elements. */
RD_INLINE void randd_rng_sphere_dims(randd_rng *rng, int64_t dims, double *out)
{
    rd_sphere_write_next(rng, RD_F64, dims, out);
}

RD_INLINE void randd_rng_sphere_dims_f32(randd_rng *rng, int64_t dims, float *out)
{
    rd_sphere_write_next(rng, RD_F32, dims, out);
}

RD_INLINE void randd_sphere_dims_at(uint64_t seed, uint64_t stream, uint64_t index, int64_t dims,
                                    double *out)
{
    rd_sphere_write_at(seed, stream, index, RD_F64, dims, out);
}

RD_INLINE void randd_sphere_dims_f32_at(uint64_t seed, uint64_t stream, uint64_t index,
                                        int64_t dims, float *out)
{
    rd_sphere_write_at(seed, stream, index, RD_F32, dims, out);
}

#endif
