/* Whole permutations, in i64 as the peers make them. */
#include "bench/gpu/gpu.h"
#include "bench/peers/python.h"
#include "bench/rows/rows.h"
#include "core/cpu/isa.h"

static void against_randperm(const rd_row *row, rd_row_result *result)
{
    rd_side ours = rd_kernel_side(row);
    rd_python_calls torch = {"permutation_torch", row->work, .bytes = row->bytes};
    rd_compare(row, ours, ours.missing ? (rd_side){0} : rd_python_side(&torch), result);
}

#define ROW(row, title, peer, bound, n)                                                   \
    "permutation/" row, title, peer, .target = {RD_RATIO_AT_LEAST, bound}, .added = true, \
                                     .work = "permutation n=" #n, .bytes = (n) * sizeof(int64_t)

static const rd_row rows[] = {
    {ROW("gpu", "GPU memory, a permutation of 2^26", "torch.randperm", 5, 67108864),
     .measure = against_randperm, .slice = 0.01, .extra_deadlines = 3},
    {ROW("avx2-large", "One AVX2 core, a permutation of 2^24", "NumPy's shuffle", 3, 16777216),
     .measure = rd_measure_core_against_numpy, .kind = RD_ISA_AVX2, .slice = 0.01, .repeats = 3},
    {ROW("avx2-small", "One AVX2 core, a permutation of 2^16", "NumPy's shuffle", 0.7, 65536),
     .measure = rd_measure_core_against_numpy, .kind = RD_ISA_AVX2, .slice = 0.01, .repeats = 9},
};

void rd_add_permutation_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
