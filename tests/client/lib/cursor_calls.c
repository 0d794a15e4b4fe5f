/* Makes the calls that the probe has not, those of cursors and receipts, on a small stack. Its
 * server is $RANDD_SERVER. */
#include "tests/client/lib/small_stack.h"

#include <randd.h>
#include <stdio.h>

enum {
    COUNT = 5000
};

static union {
    uint32_t u32[COUNT];
    uint64_t u64[COUNT];
    int64_t i64[COUNT];
    float f32[COUNT];
    double f64[3 * COUNT];
} out;

static int single_values_fail(randd_cursor *c)
{
    /* Often enough for whole tiles to be made ahead. */
    for (int i = 0; i < 200; i++)
        if (randd_next_u32(c, out.u32) || randd_next_u64(c, out.u64) ||
            randd_next_uniform(c, 0, 1, out.f64) || randd_next_normal(c, 0, 1, out.f64) ||
            randd_next_exponential(c, 1, out.f64) || randd_next_gamma(c, 0.5, 1, out.f64) ||
            randd_next_integer(c, 0, 1000, out.i64) || randd_next_poisson(c, 1e4, out.i64))
            return 1;
    return 0;
}

static int typed_draws_fail(randd_cursor *c)
{
    return randd_bits_u32(c, out.u32, COUNT) || randd_bits_u64(c, out.u64, COUNT) ||
           randd_uniform_f32(c, 0, 1, out.f32, COUNT) ||
           randd_uniform_f64(c, 0, 1, out.f64, COUNT) ||
           randd_normal_f32(c, 0, 1, out.f32, COUNT) || randd_normal_f64(c, 0, 1, out.f64, COUNT) ||
           randd_exponential_f32(c, 1, out.f32, COUNT) ||
           randd_exponential_f64(c, 1, out.f64, COUNT) ||
           randd_gamma_f32(c, 0.5, 1, out.f32, COUNT) || randd_gamma_f64(c, 2, 1, out.f64, COUNT) ||
           randd_integers_i64(c, 0, 6, out.i64, COUNT) || randd_poisson_i64(c, 20, out.i64, COUNT);
}

static int places_and_receipts_fail(randd_client *client, randd_cursor *c)
{
    static const double mean[] = {0, 1e-300}, cov[] = {2, 0.1, 0.1, 2};
    const randd_param params[] = {randd_param_array("mean", mean, 2),
                                  randd_param_array("cov", cov, 4)};
    const randd_request what = {.size = sizeof what,
                                .distribution = "multivariate-normal",
                                .params = params,
                                .param_count = 2,
                                .count = COUNT};
    randd_request located = {.size = sizeof located};
    randd_receipt *made = NULL, *parsed = NULL;
    const char *checkpoint;
    int failed = randd_draw(c, &what, &out, sizeof out) || randd_checkpoint(c, &checkpoint) ||
                 randd_restore(c, checkpoint) || randd_cursor_place(c, &located) ||
                 randd_cursor_locate(c, &what, &located) ||
                 randd_receipt_make(&located, NULL, &made) ||
                 randd_receipt_parse(randd_receipt_text(made), &parsed) ||
                 randd_fill(client, randd_receipt_request(parsed), &out, sizeof out) ||
                 randd_receipt_check(parsed, randd_last_reply(client)) ||
                 randd_cursor_advance(c, &located, randd_last_reply(client), COUNT) ||
                 randd_cursor_set_stream(c, 1);
    randd_receipt_free(made);
    randd_receipt_free(parsed);
    return failed;
}

static void *call_all(void *unused)
{
    static const char *const engines[] = {"philox", "xorwow", "mrg32k3a"};
    randd_client *client = randd_open(NULL, NULL);
    for (size_t i = 0; i < sizeof engines / sizeof *engines; i++) {
        const randd_cursor_options options = {
            .size = sizeof options, .engine = engines[i], .origin = 1};
        randd_cursor *c = randd_cursor_open(client, &options);
        int failed =
            single_values_fail(c) || typed_draws_fail(c) || places_and_receipts_fail(client, c);
        printf("%s %s\n", engines[i], failed ? randd_cursor_message(c) : "ok");
        randd_cursor_close(c);
    }
    randd_close(client);
    return unused;
}

int main(void)
{
    return run_on_small_stack(call_all);
}
