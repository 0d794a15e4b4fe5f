/* One value at a time, in a user's own loop or kernel. */
#include "bench/gpu/gpu.h"
#include "bench/harness/client.h"
#include "bench/harness/failure.h"
#include "bench/harness/threads.h"
#include "bench/photons/photons.h"
#include "bench/rows/rows.h"

enum {
    CHECKED = 2048 /* photons or threads */
};

typedef struct contender {
    rd_photon_loop *loop;   /* NULL: it is a kernel */
    rd_own_kernel kernel;   /* that of variant 0 */
    double work;            /* of one run, in the row's unit times a second */
    const double *expected; /* NULL for a peer */
} contender;

static rd_trial run(void *self, uint64_t runs, unsigned variant)
{
    const contender *who = self;
    static double out[CHECKED];
    double seconds = 0;
    if (who->loop) {
        double start = rd_seconds_now();
        for (uint64_t i = 0; i < runs; i++)
            who->loop(RD_BENCH_SEED, CHECKED, out);
        seconds = rd_seconds_now() - start;
    } else {
        seconds = rd_time_own_kernel(who->kernel + variant, runs, CHECKED, out);
    }
    for (size_t i = 0; who->expected && i < CHECKED; i++)
        if (out[i] != who->expected[i])
            rd_fail_row("stream %zu gave %a, where requests give %a", i, out[i], who->expected[i]);
    return (rd_trial){.seconds = seconds, .figure = who->work * (double)runs / seconds};
}

static const double *expected_photons(void)
{
    static double expected[CHECKED];
    rd_photons_by_request(RD_BENCH_SEED, CHECKED, expected);
    return expected;
}

static void against_random123(const rd_row *row, rd_row_result *result)
{
    const double work = 1e-6 * CHECKED * RD_PHOTON_STEPS;
    contender ours = {row->kind ? rd_photons_by_cursor : rd_photons_by_header, .work = work,
                      .expected = expected_photons()};
#ifdef RD_BENCH_RANDOM123
    contender theirs = {rd_photons_by_random123, .work = work};
    rd_side peer = {.run = run, .self = &theirs};
#else
    rd_side peer = {.missing = "built without Random123"};
#endif
    rd_compare(row, (rd_side){.run = run, .self = &ours}, peer, result);
}

static void photons_against_curand(const rd_row *row, rd_row_result *result)
{
    static const char *const ways[] = {"two uniforms a block", "one uniform a block", NULL};
    const double work = 1e-9 * RD_OWN_THREADS * RD_PHOTON_STEPS;
    contender ours = {NULL, RD_OWN_PHOTONS, work, expected_photons()};
    contender theirs = {NULL, RD_OWN_PHOTONS_BY_HALVES, work, NULL};
    rd_compare(row, (rd_side){.run = run, .self = &ours, .missing = rd_gpu_missing()},
               (rd_side){.run = run, .self = &theirs, .variants = ways}, result);
}

static const double *expected_normal_sums(void)
{
    static double normals[CHECKED][RD_OWN_NORMALS], sums[CHECKED];
    const randd_request request = {.size = sizeof request,
                                   .distribution = "normal",
                                   .seed = RD_BENCH_SEED,
                                   .streams = CHECKED,
                                   .count = RD_OWN_NORMALS};
    randd_client *client = rd_connect("local", RANDD_TRANSPORT_AUTO);
    rd_require_ok(client, randd_fill(client, &request, normals, sizeof normals));
    randd_close(client);
    for (size_t stream = 0; stream < CHECKED; stream++) {
        sums[stream] = 0;
        for (size_t i = 0; i < RD_OWN_NORMALS; i++)
            sums[stream] += normals[stream][i];
    }
    return sums;
}

static void normals_against_curand(const rd_row *row, rd_row_result *result)
{
    const double work = 1e-9 * RD_OWN_THREADS * RD_OWN_NORMALS;
    contender ours = {NULL, RD_OWN_NORMAL_SUMS, work, expected_normal_sums()};
    contender theirs = {NULL, RD_OWN_NORMAL_SUMS_BY_CURAND, work, NULL};
    rd_compare(row, (rd_side){.run = run, .self = &ours, .missing = rd_gpu_missing()},
               (rd_side){.run = run, .self = &theirs}, result);
}

static const rd_row rows[] = {
    {"single/header", "The photon loop on one core, through the header",
     "Random123, with textbook samplers", "M steps/s", .target = {RD_RATIO_AT_LEAST, 0.9},
     .measure = against_random123, .slice = 0.02, .repeats = 15},
    {"single/cursor", "The photon loop on one core, through a cursor",
     "Random123, with textbook samplers", "M steps/s", .target = {RD_RATIO_AT_LEAST, 0.5},
     .measure = against_random123, .kind = 1, .slice = 0.02, .repeats = 15},
    {"single/kernel", "The photon loop in a kernel", "cuRAND's device API, with textbook samplers",
     "G steps/s", .target = {RD_RATIO_AT_LEAST, 0.9}, .measure = photons_against_curand,
     .slice = 0.02, .repeats = 9},
    {"single/kernel-normal", "Normals f64 in a kernel's loop", "curand_normal2_double", "G/s",
     .target = {RD_RATIO_AT_LEAST, 1.05}, .measure = normals_against_curand, .slice = 0.02,
     .repeats = 9},
};

void rd_add_single_rows(void)
{
    rd_add_rows(rows, RD_LENGTH(rows));
}
