/* randd-bench: docs/performance.md says how it measures. */
#include "bench/gpu/gpu.h"
#include "bench/harness/report.h"
#include "bench/harness/supervisor.h"
#include "bench/rows/rows.h"

#include <stdio.h>

static bool names_a_row(const char *pattern)
{
    size_t count = 0;
    const rd_row *rows = rd_rows(&count);
    for (size_t i = 0; i < count; i++)
        if (rd_matches(pattern, &rows[i]))
            return true;
    fprintf(stderr, "randd-bench: no row matches '%s'; --list names them\n", pattern);
    return false;
}

static bool all_name_rows(const rd_words *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (!names_a_row(patterns->items[i]))
            return false;
    return true;
}

static void list_rows(void)
{
    size_t count = 0;
    const rd_row *rows = rd_rows(&count);
    for (size_t i = 0; i < count; i++)
        if (rd_is_chosen(&rows[i]))
            printf("%-34s %s\n", rows[i].name, rows[i].title);
}

int main(int argc, char **argv)
{
    rd_read_options(argc, argv);
    if (rd_bench.serve_hand_off) {
        rd_serve_hand_off();
        return 0;
    }

    rd_add_gpu_rows();
    rd_add_shm_rows();
    rd_add_randc_rows();
    rd_add_socket_rows();
    rd_add_request_rows();
    rd_add_core_rows();
    rd_add_single_rows();
    rd_add_array_rows();
    rd_add_permutation_rows();
    rd_add_sobol_rows();
    rd_add_python_rows();
    rd_add_tenant_rows();
    rd_add_resource_rows();
    rd_add_catalogue_rows();
    /* Last, since the daemons that they add stay until the end. */
    rd_add_tls_rows();
    rd_add_stripe_rows();
    rd_add_backend_rows();
    if (!all_name_rows(&rd_bench.chosen) || !all_name_rows(&rd_bench.skipped))
        return 2;
    if (rd_bench.list) {
        list_rows();
        return 0;
    }

    rd_report_open(argc, argv);
    bool passed = rd_run_chosen_rows();
    rd_report_close();
    return passed ? 0 : 1;
}
