/* What the benchmark does with CUDA, on its first device. A build with no CUDA has these calls too,
 * and says that they are missing. */
#ifndef RD_BENCH_GPU_H
#define RD_BENCH_GPU_H

#include "bench/gpu/own_kernels.h"
#include "bench/harness/array_work.h"

/* The reason why there is no GPU, or NULL. Only then may the next three be called. */
const char *rd_gpu_missing(void);
/* Device memory, the same for every caller, and valid until one asks for more. */
void *rd_gpu_scratch(size_t bytes);
void rd_gpu_pin(void *memory, size_t bytes);
void rd_gpu_copy_to_host(void *host, const void *device, size_t bytes);

rd_side rd_pinned_copy(void);

/* These three write the row's bytes to device memory, and are timed by CUDA events. */
rd_side rd_kernel_side(const rd_row *row);
rd_side rd_memset_side(const rd_row *row);

/* The same for this request, with its parameters in device memory. It needs a GPU. */
rd_side rd_array_kernel_open(rd_array_work *arrays);
void rd_array_kernel_close(rd_side side);

typedef enum rd_curand_peer {
    RD_CURAND_UNIFORM_F32,
    RD_CURAND_NORMAL_F32,
    RD_CURAND_NORMAL_F64
} rd_curand_peer;

/* Philox. Its variants are its orderings. */
rd_side rd_curand_side(const rd_row *row, rd_curand_peer call);
/* Normals in f64 from its scrambled 64-bit Sobol, in the dimensions of the row's work. */
rd_side rd_curand_sobol_side(const rd_row *row);

/* Runs a kernel of own_kernels.h this many times, and gives the seconds that they took. out gets
 * the first count threads' results. */
double rd_time_own_kernel(rd_own_kernel which, uint64_t launches, size_t count, double *out);

/* The reason why there is no libcurand, or NULL. */
const char *rd_curand_missing(void);
/* The checksum of one long call on a fresh generator, for standard normal f32 or Poisson i64. It
 * runs on the GPU only if the shared daemon does, because cuRAND's normals differ on the CPU. */
rd_checksum rd_curand_checksum(const rd_work *work, uint64_t count);

/* Measures randd_device_fill against a bare CUDA IPC hand-off. */
void rd_measure_hand_off(const rd_row *row, rd_row_result *result);
/* The other process of that hand-off, on standard input. */
void rd_serve_hand_off(void);

#endif
