/* Each file of this folder adds its rows to the table. */
#ifndef RD_BENCH_ROWS_H
#define RD_BENCH_ROWS_H

#include "bench/harness/row.h"

#define RD_UNIFORM_F32 "uniform dtype=f32"
#define RD_NORMAL_F32 "normal dtype=f32"
#define RD_NORMAL_F64 "normal dtype=f64"
#define RD_GAMMA_F64 "gamma shape=2.5 dtype=f64"
#define RD_SHORT_ROWS "normal dtype=f32 row-length=4"

void rd_add_gpu_rows(void);
void rd_add_shm_rows(void);
void rd_add_randc_rows(void);
void rd_add_socket_rows(void);
void rd_add_request_rows(void);
void rd_add_core_rows(void);
void rd_add_single_rows(void);
void rd_add_array_rows(void);
void rd_add_permutation_rows(void);
void rd_add_sobol_rows(void);
void rd_add_python_rows(void);
void rd_add_catalogue_rows(void);
void rd_add_tenant_rows(void);
void rd_add_resource_rows(void);
void rd_add_tls_rows(void);
void rd_add_stripe_rows(void);
void rd_add_backend_rows(void);

/* It stays in a core's own cache, and is large enough to hide the cost of a call from Python. */
#define RD_CALL_BYTES (256 * RD_KIB)

/* What other rows share with those of gpu.c and core.c. On one core, a row's kind is an rd_isa or
 * RD_BEST_ISA, and its bytes are those of one call. */
#define RD_BEST_ISA (~0U)
void rd_measure_kernel_against_memset(const rd_row *row, rd_row_result *result);
void rd_measure_core_against_numpy(const rd_row *row, rd_row_result *result);
void rd_compare_core_with_python(const rd_row *row, const char *module, rd_row_result *result);

#endif
