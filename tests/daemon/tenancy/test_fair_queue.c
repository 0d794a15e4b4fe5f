/* The fair queue and the meter, with made-up times. */
#include "core/clock.h"
#include "daemon/tenancy/fair_queue.h"
#include "daemon/tenancy/meter.h"
#include "tests/support/unit.h"

enum {
    ITEMS = 8
};

typedef struct {
    rd_share share;
    rd_item items[ITEMS];
    unsigned weight;
    uint64_t cost, taken;
} tenant;

static rd_fair_queue queue;
static uint64_t now;

static void arrive(tenant *who, unsigned items)
{
    for (unsigned i = 0; i < items; i++)
        rd_fair_queue_push(&queue, &who->share, who->weight, &who->items[i], false);
}

/* One worker, and every item comes back for more. */
static void run_for(uint64_t length)
{
    for (uint64_t end = now + length; now < end;) {
        rd_share *share;
        rd_item *item = rd_fair_queue_pop(&queue, now, &share);
        tenant *who = (tenant *)share;
        now += who->cost;
        who->taken += who->cost;
        rd_fair_queue_end_turn(&queue, share, who->cost, now);
        rd_fair_queue_push(&queue, share, who->weight, item, false);
    }
}

static void time_goes_by_weight_whatever_the_turns_cost(void)
{
    queue = (rd_fair_queue){0};
    tenant slow = {.weight = 1, .cost = 5 * RD_MILLISECOND};
    tenant quick = {.weight = 1, .cost = 10 * RD_MICROSECOND};
    tenant favoured = {.weight = 3, .cost = 700 * RD_MICROSECOND};
    arrive(&slow, ITEMS);
    arrive(&quick, 1);
    arrive(&favoured, 2);
    run_for(5 * RD_SECOND);
    CU_ASSERT_DOUBLE_EQUAL((double)slow.taken, 1e9, 1e7);
    CU_ASSERT_DOUBLE_EQUAL((double)quick.taken, 1e9, 1e7);
    CU_ASSERT_DOUBLE_EQUAL((double)favoured.taken, 3e9, 3e7);
}

static void a_latecomer_goes_first_but_is_not_owed_the_past(void)
{
    queue = (rd_fair_queue){0};
    tenant early = {.weight = 1, .cost = RD_MILLISECOND}, late = early;
    arrive(&early, ITEMS);
    run_for(100 * RD_SECOND);
    early.taken = 0;
    arrive(&late, 1);
    run_for(10 * RD_MILLISECOND);
    CU_ASSERT_EQUAL(early.taken, 0);
    run_for(RD_SECOND);
    CU_ASSERT_DOUBLE_EQUAL((double)early.taken, 0.5e9, 2e7);
}

static void who_is_ahead_leaves_workers_free_for_a_while(void)
{
    queue = (rd_fair_queue){.max_running_ahead = 3};
    tenant heavy = {.weight = 1, .cost = RD_MILLISECOND}, light = heavy;
    rd_share *share;
    arrive(&heavy, ITEMS);
    run_for(RD_SECOND);
    arrive(&light, 1);
    CU_ASSERT(rd_fair_queue_pop(&queue, now, &share) == light.items);
    rd_fair_queue_end_turn(&queue, share, RD_MICROSECOND, now);
    unsigned turns = 0;
    while (rd_fair_queue_pop(&queue, now, &share))
        turns++;
    CU_ASSERT_EQUAL(turns, 3);
    CU_ASSERT_EQUAL(rd_fair_queue_next_turn(&queue, now), UINT64_MAX);
    heavy.share.rests_until = now + RD_SECOND;
    CU_ASSERT_EQUAL(rd_fair_queue_next_turn(&queue, now + RD_SECOND / 2), now + RD_SECOND);
    CU_ASSERT_PTR_NULL(rd_fair_queue_pop(&queue, now + RD_SECOND / 2, &share));
    while (rd_fair_queue_pop(&queue, now + RD_SECOND, &share))
        turns++;
    CU_ASSERT_EQUAL(turns, ITEMS);
}

static void a_meter_follows_the_last_seconds(void)
{
    rd_meter meter = {0};
    uint64_t time = 1000 * RD_SECOND;
    CU_ASSERT_EQUAL(rd_meter_rate(&meter, time), 0);
    for (int i = 1; i <= 1000; i++) {
        rd_meter_add(&meter, i <= 500 ? 70 : 20, time += 10 * RD_MILLISECOND);
        if (i == 100 || i == 500 || i == 1000)
            CU_ASSERT_DOUBLE_EQUAL(rd_meter_rate(&meter, time), i <= 500 ? 7000 : 2000, 100);
    }
    CU_ASSERT_EQUAL(rd_meter_rate(&meter, time + 4 * RD_SECOND), 0);
    /* When the periods' numbers have come round again. */
    uint64_t round = UINT64_C(65536) * RD_METER_PERIODS * RD_METER_PERIOD_MS * RD_MILLISECOND;
    CU_ASSERT_EQUAL(rd_meter_rate(&meter, time + round), 0);
}

int main(void)
{
    static const CU_TestInfo tests[] = {UNIT_TEST(time_goes_by_weight_whatever_the_turns_cost),
                                        UNIT_TEST(a_latecomer_goes_first_but_is_not_owed_the_past),
                                        UNIT_TEST(who_is_ahead_leaves_workers_free_for_a_while),
                                        UNIT_TEST(a_meter_follows_the_last_seconds),
                                        CU_TEST_INFO_NULL};
    return unit_run("fair queue", tests);
}
