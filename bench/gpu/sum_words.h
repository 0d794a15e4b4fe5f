/* The kernel behind rd_gpu_checksum. */
#ifndef RD_BENCH_GPU_SUM_WORDS_H
#define RD_BENCH_GPU_SUM_WORDS_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds the plain and the weighted sum of 16-byte aligned words to sums, which are on the device. */
cudaError_t rd_sum_words(const void *words, uint64_t count, uint32_t sums[2], cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
