/* Normals from scrambled Sobol points. */
#include "bench/gpu/gpu.h"
#include "bench/rows/rows.h"
#include "core/cpu/isa.h"

#define WORK "normal dims=64 engine=sobol"
#define TITLE "sobol normal f64 in 64 dimensions"

static void against_curand(const rd_row *row, rd_row_result *result)
{
    rd_compare(row, rd_kernel_side(row), rd_curand_sobol_side(row), result);
}

static void against_scipy(const rd_row *row, rd_row_result *result)
{
    rd_compare_core_with_python(row, "sobol_scipy", result);
}

static const rd_row rows[] = {
    {"sobol/gpu", "GPU memory, " TITLE, "cuRAND's scrambled 64-bit Sobol",
     .target = {RD_RATIO_AT_LEAST, 0.8}, .measure = against_curand, .slice = 0.01, .added = true,
     .work = WORK, .bytes = RD_GIB / 2},
    {"sobol/avx2", "One AVX2 core, " TITLE ", 4096 points a call", "SciPy's Sobol and ndtri",
     .target = {RD_RATIO_AT_LEAST, 4}, .measure = against_scipy, .slice = 0.01, .repeats = 9,
     .added = true, .work = WORK, .bytes = 2 * RD_MIB, .kind = RD_ISA_AVX2},
};

void rd_add_sobol_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
