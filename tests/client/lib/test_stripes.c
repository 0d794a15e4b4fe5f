/* The policy for stripes, with made-up times and no daemon. */
#include "client/lib/stripes.h"
#include "tests/support/unit.h"

enum {
    START = 1000,
    MIB = 1 << 20,
    GIB = 1 << 30
};

static rd_penalties penalties;
static rd_stripes stripes;

/* Values have one byte, so that lengths are sizes. */
static bool spreads(rd_spread spread)
{
    spread.value_cost = 1;
    return rd_stripes_init(&stripes, spread, &penalties);
}

static void new_client(rd_spread spread)
{
    penalties = (rd_penalties){0};
    CU_ASSERT_FATAL(spreads(spread));
}

static rd_time patience(size_t daemon, uint64_t busy, rd_time now)
{
    return rd_stripes_deadline(&stripes, daemon, busy, now).patience;
}

static void finishes(size_t daemon, rd_time elapsed)
{
    rd_stripes_on_values(&stripes, daemon, stripes.length, elapsed);
}

static void is_late(size_t daemon, uint64_t busy, rd_time now)
{
    const rd_deadline deadline = rd_stripes_deadline(&stripes, daemon, busy, now);
    CU_ASSERT_FATAL(deadline.patience != RD_NEVER);
    rd_stripes_on_late(&stripes, daemon, &deadline, now);
}

/* Whether daemon 1 gets no stripes from now until just then. */
static bool is_out_for(rd_time now, rd_time length)
{
    return rd_stripes_daemon(&stripes, 1, now + length - 1) != 1 &&
           rd_stripes_daemon(&stripes, 1, now + length) == 1;
}

static void spreading_needs_8_mib_and_two_daemons_or_threads(void)
{
    CU_ASSERT(!spreads((rd_spread){8 * MIB - 1, .daemons = 3, .threads = 8}));
    CU_ASSERT(!spreads((rd_spread){GIB, .daemons = 4, .threads = 1}));
    CU_ASSERT(spreads((rd_spread){8 * MIB, .daemons = 3}) && stripes.length == 4 * MIB);
    CU_ASSERT(spreads((rd_spread){8 * MIB, .daemons = 4, .threads = 2}) && !stripes.spread.daemons);
    CU_ASSERT(spreads((rd_spread){8 * MIB, .threads = 100}) && stripes.spread.threads == 8);
}

static void stripes_grow_only_for_a_fill_and_every_daemon_gets_one(void)
{
    CU_ASSERT(spreads((rd_spread){GIB, .daemons = 3}) && stripes.length == 32 * MIB);
    CU_ASSERT(spreads((rd_spread){8 * MIB, .daemons = 15}) && stripes.length == 2 * MIB);
    CU_ASSERT(spreads((rd_spread){GIB, .in_order = true, .daemons = 3}) &&
              stripes.window * stripes.length == 2 * 16 * MIB);
    CU_ASSERT(spreads((rd_spread){GIB, .in_order = true, .needs_rings = true, .daemons = 3}) &&
              stripes.window == 4);
    CU_ASSERT(spreads((rd_spread){GIB, .in_order = true, .threads = 8}) &&
              stripes.window * stripes.length == 8 * 8 * MIB);
}

static void a_large_table_is_not_sent_with_small_stripes(void)
{
    CU_ASSERT(spreads((rd_spread){GIB, .request_bytes = 4 * MIB, .threads = 8}) &&
              stripes.length == 64 * MIB);
    CU_ASSERT(!spreads((rd_spread){GIB, .request_bytes = MIB, .in_order = true, .threads = 8}));
}

static void lanes_take_turns_and_the_stripes_cover_the_request(void)
{
    new_client((rd_spread){24 * MIB + 1, .daemons = 0x15});
    rd_stripe stripe;
    for (uint64_t i = 0; i < 6; i++)
        CU_ASSERT(rd_stripes_take(&stripes, START, &stripe) && stripe.first == i * 4 * MIB &&
                  stripe.end == stripe.first + 4 * MIB &&
                  rd_stripes_daemon(&stripes, stripe.lane, START) == i % 3 * 2);
    CU_ASSERT(!rd_stripes_take(&stripes, START, &stripe));
    rd_stripes_release(&stripes, 1);
    CU_ASSERT(rd_stripes_take(&stripes, START, &stripe) && stripe.lane == 1 &&
              stripe.end == 24 * MIB + 1);
    rd_stripes_release(&stripes, 1);
    CU_ASSERT(!rd_stripes_take(&stripes, START, &stripe));
}

static void a_stripe_is_late_at_three_times_the_best_other_pace(void)
{
    new_client((rd_spread){GIB, .in_order = true, .daemons = 15});
    CU_ASSERT(patience(0, 15, START) == RD_NEVER);
    finishes(0, 9);
    CU_ASSERT(patience(0, 15, START) == RD_NEVER);
    finishes(1, 99);
    finishes(3, 19);
    CU_ASSERT(patience(0, 15, START) == 65 && patience(2, 15, START) == 35);
    CU_ASSERT(rd_stripes_deadline(&stripes, 0, 15, START).takers == 10);
}

static void a_part_of_a_stripe_is_only_a_first_guess_at_the_pace(void)
{
    new_client((rd_spread){GIB, .in_order = true, .daemons = 3});
    rd_stripes_on_values(&stripes, 0, MIB, 9);
    CU_ASSERT(patience(1, 3, START) == 125);
    finishes(0, 9);
    rd_stripes_on_values(&stripes, 0, 1, 9);
    CU_ASSERT(patience(1, 3, START) == 35);
}

static void a_slow_daemon_helps_a_fill_until_the_end_unless_it_holds_threads(void)
{
    new_client((rd_spread){12 * MIB, .daemons = 3});
    finishes(0, 9);
    for (rd_stripe stripe = {0}; stripe.end < 12 * MIB; rd_stripes_take(&stripes, START, &stripe))
        CU_ASSERT_FATAL(patience(1, 3, START) == 1080 && patience(1, 2, START) == 35);
    CU_ASSERT(patience(1, 3, START) == 35);
    new_client((rd_spread){GIB, .daemons = 3, .threads = 2});
    finishes(0, 9);
    CU_ASSERT(patience(1, 3, START) == 35);
}

static void penalties_outlast_requests_and_grow_until_a_stripe_is_finished(void)
{
    const rd_spread read = {GIB, .in_order = true, .daemons = 3};
    const rd_time lengths[] = {140, 560, 2240, 8960, 35840, 60000, 60000};
    new_client(read);
    rd_time now = START;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; now += lengths[i++]) {
        finishes(0, 9);
        is_late(1, 3, now);
        CU_ASSERT(spreads(read) && is_out_for(now, lengths[i]));
    }
    finishes(1, 9);
    finishes(0, 9);
    is_late(1, 3, now);
    CU_ASSERT(is_out_for(now, 140));
}

static void an_absent_daemon_loses_its_lane_and_is_no_taker(void)
{
    new_client((rd_spread){GIB, .in_order = true, .daemons = 3});
    rd_stripes_on_unreached(&stripes, 1, START);
    rd_stripes_on_unreached(&stripes, 1, START);
    CU_ASSERT(is_out_for(START, 100) && patience(0, 1, START + 100) == RD_NEVER);
    rd_stripe stripe;
    CU_ASSERT(rd_stripes_take(&stripes, START, &stripe) &&
              rd_stripes_take(&stripes, START, &stripe));
    CU_ASSERT(!rd_stripes_take(&stripes, START, &stripe));
}

static void a_daemon_that_was_late_is_the_last_resort(void)
{
    new_client((rd_spread){GIB, .in_order = true, .daemons = 3});
    finishes(0, 9);
    is_late(1, 3, START);
    const rd_deadline deadline = rd_stripes_deadline(&stripes, 0, 1, START);
    CU_ASSERT(deadline.patience == 1080 && deadline.takers == 2);
    is_late(0, 1, START);
    CU_ASSERT(rd_stripes_daemon(&stripes, 0, START) == 1 && patience(1, 2, START) == 2000);
}

static void a_fill_does_not_wait_for_ever_on_the_only_daemon_without_a_penalty(void)
{
    new_client((rd_spread){GIB, .daemons = 3});
    finishes(0, 9);
    is_late(1, 1, START);
    CU_ASSERT(spreads((rd_spread){GIB, .daemons = 3}) && patience(0, 1, START) == 1000);
}

int main(void)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(spreading_needs_8_mib_and_two_daemons_or_threads),
        UNIT_TEST(stripes_grow_only_for_a_fill_and_every_daemon_gets_one),
        UNIT_TEST(a_large_table_is_not_sent_with_small_stripes),
        UNIT_TEST(lanes_take_turns_and_the_stripes_cover_the_request),
        UNIT_TEST(a_stripe_is_late_at_three_times_the_best_other_pace),
        UNIT_TEST(a_part_of_a_stripe_is_only_a_first_guess_at_the_pace),
        UNIT_TEST(a_slow_daemon_helps_a_fill_until_the_end_unless_it_holds_threads),
        UNIT_TEST(penalties_outlast_requests_and_grow_until_a_stripe_is_finished),
        UNIT_TEST(an_absent_daemon_loses_its_lane_and_is_no_taker),
        UNIT_TEST(a_daemon_that_was_late_is_the_last_resort),
        UNIT_TEST(a_fill_does_not_wait_for_ever_on_the_only_daemon_without_a_penalty),
        CU_TEST_INFO_NULL};
    return unit_run("stripes", tests);
}
