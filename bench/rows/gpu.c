/* Values that stay in GPU memory. */
#include "bench/gpu/gpu.h"
#include "bench/peers/python.h"
#include "bench/rows/rows.h"

static void against_curand(const rd_row *row, rd_row_result *result)
{
    rd_compare(row, rd_kernel_side(row), rd_curand_side(row, row->kind), result);
}

static void against_pytorch(const rd_row *row, rd_row_result *result)
{
    rd_side ours = rd_kernel_side(row);
    rd_python_calls torch = {.module = "peer_torch", .arguments = "2.5", .bytes = row->bytes};
    rd_compare(row, ours, ours.missing ? (rd_side){0} : rd_python_side(&torch), result);
}

void rd_measure_kernel_against_memset(const rd_row *row, rd_row_result *result)
{
    rd_compare(row, rd_kernel_side(row), rd_memset_side(row), result);
}

#define AGAINST_MEMSET(row, title, what, bound)                                                \
    {                                                                                          \
        "kernel/" row, "GPU memory, " title, "cudaMemset",                                     \
            .target = {RD_RATIO_AT_LEAST, bound}, .measure = rd_measure_kernel_against_memset, \
            .work = (what)                                                                     \
    }

static const rd_row kernels[] = {
    {"kernel/uniform-f32", "GPU memory, uniform f32", "curandGenerateUniform",
     .target = {RD_RATIO_AT_LEAST, 0.98}, .measure = against_curand, .work = RD_UNIFORM_F32,
     .kind = RD_CURAND_UNIFORM_F32},
    {"kernel/normal-f32", "GPU memory, normal f32", "curandGenerateNormal",
     .target = {RD_RATIO_AT_LEAST, 1.05}, .measure = against_curand, .work = RD_NORMAL_F32,
     .kind = RD_CURAND_NORMAL_F32},
    {"kernel/normal-f64", "GPU memory, normal f64", "curandGenerateNormalDouble",
     .target = {RD_RATIO_AT_LEAST, 1}, .measure = against_curand, .work = RD_NORMAL_F64,
     .kind = RD_CURAND_NORMAL_F64},
    {"kernel/gamma-f64", "GPU memory, gamma(2.5) f64", "PyTorch _standard_gamma",
     .target = {RD_RATIO_AT_LEAST, 1.5}, .measure = against_pytorch, .work = RD_GAMMA_F64,
     .extra_deadlines = 3},
    AGAINST_MEMSET("short-rows", "normal f32 in rows of 4", RD_SHORT_ROWS, 0.4),
    AGAINST_MEMSET("xorwow", "xorwow uniform f32", RD_UNIFORM_F32 " engine=xorwow", 0.2),
    AGAINST_MEMSET("mrg32k3a", "mrg32k3a uniform f32", RD_UNIFORM_F32 " engine=mrg32k3a", 0.2),
    AGAINST_MEMSET("dirichlet", "dirichlet of 4, f64", "dirichlet alpha=1,2,3,4 dtype=f64", 0.1),
    AGAINST_MEMSET("multivariate-normal", "multivariate-normal of 3, f64",
                   "multivariate-normal mean=0,1,2 cov=2,1,0,1,2,1,0,1,2 dtype=f64", 0.2),
};

void rd_add_gpu_rows(void)
{
    for (size_t i = 0; i < RD_LENGTH(kernels); i++) {
        rd_row row = kernels[i];
        row.bytes = RD_GIB;
        row.slice = 0.01;
        row.repeats = 9;
        rd_add_row(row);
    }
    rd_add_row((rd_row){"device/hand-off", "GPU memory of another process, 1 GiB a request",
                        "a bare CUDA IPC hand-off", .target = {RD_RATIO_AT_LEAST, 0.9},
                        .measure = rd_measure_hand_off, .work = RD_UNIFORM_F32, .bytes = RD_GIB,
                        .slice = 0.04});
}
