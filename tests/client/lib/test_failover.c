/* The failover policy, with made-up times and no daemon. */
#include "client/lib/failover.h"
#include "tests/support/unit.h"

enum {
    START = 1000,
    TIMEOUT_MS = 30000
};

static const rd_candidates one = {.daemons = 1}, three = {.daemons = 7};
static const rd_candidates one_and_local = {.daemons = 1, .local = true};

static rd_failover failover;
static rd_search search;

static void new_request(void)
{
    search = (rd_search){0};
    rd_search_begin(&search, &failover, failover.preferred);
}

static void new_client(void)
{
    failover = (rd_failover){.timeout_ms = TIMEOUT_MS};
    new_request();
}

static bool decides(const rd_candidates *candidates, rd_time now, rd_decision decision)
{
    return rd_search_next(&search, &failover, candidates, now) == decision;
}

static bool chooses(const rd_candidates *candidates, rd_time now, size_t daemon)
{
    return decides(candidates, now, RD_USE_DAEMON) && search.daemon == daemon;
}

/* Whether it chooses this daemon, and finding it absent does not count as a failover. */
static bool misses(const rd_candidates *candidates, rd_time now, size_t daemon)
{
    return chooses(candidates, now, daemon) &&
           !rd_search_leave(&search, RD_UNREACHED, RANDD_ERR_CONNECTION);
}

/* Whether it chooses this daemon, and losing it counts as a failover. */
static bool loses(const rd_candidates *candidates, rd_time now, size_t daemon)
{
    return chooses(candidates, now, daemon) &&
           rd_search_leave(&search, RD_LOST, RANDD_ERR_CONNECTION);
}

static void errors_have_their_outcomes(void)
{
    CU_ASSERT(rd_failover_judge_request(RANDD_ERR_STOPPING) == RD_LOST);
    CU_ASSERT(rd_failover_judge_request(RANDD_ERR_TIMEOUT) == RD_LOST);
    CU_ASSERT(rd_failover_judge_request(RANDD_ERR_LIMIT) == RD_FAILED);
    CU_ASSERT(rd_failover_judge_request(RANDD_ERR_SERVER) == RD_EXCLUDED);
    CU_ASSERT(rd_failover_judge_connection(RANDD_ERR_CONNECTION, true) == RD_LOST);
    CU_ASSERT(rd_failover_judge_connection(RANDD_ERR_TLS, true) == RD_LOST);
    CU_ASSERT(rd_failover_judge_connection(RANDD_ERR_PROTOCOL, true) == RD_FAILED);
    CU_ASSERT(rd_failover_judge_connection(RANDD_ERR_PROTOCOL, false) == RD_UNREACHED);
}

static void a_new_client_makes_one_pass_and_gives_up(void)
{
    new_client();
    CU_ASSERT(misses(&three, START, 0) && misses(&three, START, 1) && misses(&three, START, 2));
    CU_ASSERT(decides(&three, START, RD_GIVE_UP));
}

static void a_pass_starts_at_the_daemon_that_served_last_and_wraps(void)
{
    const rd_candidates ends = {.daemons = UINT64_C(1) << (RD_MAX_DAEMONS - 1) | 1};
    new_client();
    rd_failover_on_start(&failover, RD_MAX_DAEMONS - 1);
    new_request();
    CU_ASSERT(misses(&ends, START, RD_MAX_DAEMONS - 1) && misses(&ends, START, 0));
    CU_ASSERT(decides(&ends, START, RD_GIVE_UP));
}

static void local_serves_what_is_small_or_finds_no_daemon(void)
{
    new_client();
    CU_ASSERT(decides(&(rd_candidates){1, .local = true, .small = true}, START, RD_USE_LOCAL));
    CU_ASSERT(decides(&(rd_candidates){.local = true}, START, RD_USE_LOCAL));
    CU_ASSERT(chooses(&(rd_candidates){1, .small = true}, START, 0));
    CU_ASSERT(misses(&one_and_local, START, 0) && decides(&one_and_local, START, RD_FALL_BACK));
}

static void a_rejection_rules_out_local_but_not_other_daemons(void)
{
    const rd_candidates two_and_local = {.daemons = 3, .local = true};
    const randd_status rejections[] = {RANDD_ERR_LIMIT, RANDD_ERR_TLS};
    for (size_t i = 0; i < 2; i++) {
        new_client();
        CU_ASSERT(chooses(&two_and_local, START, 0));
        rd_search_leave(&search, RD_UNREACHED, rejections[i]);
        CU_ASSERT(misses(&two_and_local, START, 1) && decides(&two_and_local, START, RD_GIVE_UP));
    }
}

static void a_daemon_that_denies_the_client_is_not_waited_for(void)
{
    new_client();
    CU_ASSERT(loses(&one, START, 0) && chooses(&one, START, 0));
    rd_search_leave(&search, RD_UNREACHED, RANDD_ERR_DENIED);
    CU_ASSERT(decides(&one_and_local, START, RD_GIVE_UP));
    new_request();
    CU_ASSERT(chooses(&one, START, 0));
}

static void a_lost_daemon_is_tried_again_after_the_others(void)
{
    new_client();
    CU_ASSERT(loses(&three, START, 0) && misses(&three, START, 1) && misses(&three, START, 2));
    CU_ASSERT(misses(&three, START, 0) && decides(&three, START, RD_RETRY));
}

static void passes_repeat_until_the_timeout_and_the_last_is_finished(void)
{
    const rd_time end = START + TIMEOUT_MS;
    new_client();
    CU_ASSERT(loses(&one, START, 0) && misses(&one, START, 0));
    CU_ASSERT(decides(&one, START, RD_RETRY) && search.retry_at > START);
    CU_ASSERT(misses(&one, end - 1, 0) && decides(&one, end - 1, RD_RETRY));
    CU_ASSERT(misses(&one, end, 0) && decides(&one, end, RD_GIVE_UP));
}

static void only_values_restart_the_timeout(void)
{
    const rd_time end = START + TIMEOUT_MS;
    new_client();
    CU_ASSERT(loses(&one, START, 0) && chooses(&one, START, 0));
    const rd_search serving_again = search;
    CU_ASSERT(!rd_search_leave(&search, RD_LOST, RANDD_ERR_CONNECTION));
    CU_ASSERT(decides(&one, end, RD_GIVE_UP));

    search = serving_again;
    rd_search_on_values(&search);
    CU_ASSERT(rd_search_leave(&search, RD_LOST, RANDD_ERR_CONNECTION));
    CU_ASSERT(misses(&one, end, 0) && decides(&one, end, RD_RETRY));
}

static void new_requests_wait_after_a_loss_until_a_daemon_greets(void)
{
    const rd_candidates invalid = {.daemons = 1, .invalid = true};
    new_client();
    rd_failover_on_loss(&failover, START);
    new_request();
    CU_ASSERT(misses(&one, START, 0) && decides(&one, START, RD_RETRY));
    new_request();
    CU_ASSERT(misses(&invalid, START, 0) && decides(&invalid, START, RD_GIVE_UP));
    rd_failover_on_greeting(&failover, 0);
    new_request();
    CU_ASSERT(misses(&one, START, 0) && decides(&one, START, RD_GIVE_UP));
}

static void an_excluded_daemon_stays_out_of_later_stripes(void)
{
    new_client();
    rd_failover_on_loss(&failover, START);
    CU_ASSERT(chooses(&three, START, 0));
    CU_ASSERT(rd_search_leave(&search, RD_EXCLUDED, RANDD_ERR_MISMATCH));
    rd_search_begin(&search, &failover, 0);
    CU_ASSERT(chooses(&three, START, 1));
    CU_ASSERT(decides(&one, START, RD_GIVE_UP));
}

static void a_daemon_that_was_slow_to_fail_comes_last_for_a_while(void)
{
    new_client();
    rd_failover_on_unreached(&failover, 0, RANDD_ERR_TIMEOUT, START - 101, START);
    CU_ASSERT(decides(&one_and_local, START + 1999, RD_FALL_BACK));
    CU_ASSERT(chooses(&one_and_local, START + 2000, 0));
    CU_ASSERT(misses(&three, START, 1) && misses(&three, START, 2) && misses(&three, START, 0));
}

static void backing_off_is_bounded_and_ends_with_a_greeting(void)
{
    new_client();
    rd_failover_on_unreached(&failover, 0, RANDD_ERR_CONNECTION, START - 1, START);
    CU_ASSERT(chooses(&one_and_local, START, 0));
    rd_failover_on_unreached(&failover, 0, RANDD_ERR_TLS, 0, START);
    CU_ASSERT(chooses(&one_and_local, START, 0));
    rd_failover_on_unreached(&failover, 0, RANDD_ERR_TIMEOUT, 0, 10000);
    CU_ASSERT(decides(&one_and_local, 69999, RD_FALL_BACK) && chooses(&one_and_local, 70000, 0));
    rd_failover_on_greeting(&failover, 0);
    CU_ASSERT(chooses(&one_and_local, 10000, 0));
}

int main(void)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(errors_have_their_outcomes),
        UNIT_TEST(a_new_client_makes_one_pass_and_gives_up),
        UNIT_TEST(a_pass_starts_at_the_daemon_that_served_last_and_wraps),
        UNIT_TEST(local_serves_what_is_small_or_finds_no_daemon),
        UNIT_TEST(a_rejection_rules_out_local_but_not_other_daemons),
        UNIT_TEST(a_daemon_that_denies_the_client_is_not_waited_for),
        UNIT_TEST(a_lost_daemon_is_tried_again_after_the_others),
        UNIT_TEST(passes_repeat_until_the_timeout_and_the_last_is_finished),
        UNIT_TEST(only_values_restart_the_timeout),
        UNIT_TEST(new_requests_wait_after_a_loss_until_a_daemon_greets),
        UNIT_TEST(an_excluded_daemon_stays_out_of_later_stripes),
        UNIT_TEST(a_daemon_that_was_slow_to_fail_comes_last_for_a_while),
        UNIT_TEST(backing_off_is_bounded_and_ends_with_a_greeting),
        CU_TEST_INFO_NULL};
    return unit_run("failover", tests);
}
