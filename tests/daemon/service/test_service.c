#include "daemon/service/liveness.h"
#include "daemon/service/log.h"
#include "daemon/service/metrics.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 40, /* more than there are shards */
    ROUNDS = 1000,
    PIPE_BYTES = 65536
};

static void *record(void *unused)
{
    (void)unused;
    for (int i = 0; i < ROUNDS; i++) {
        rd_metrics_delivered(true, RD_METRIC_SHM, 2, 16);
        rd_metrics_add(RD_GAUGE_CONNECTIONS, -1);
    }
    rd_metrics_time(RD_LATENCY_REQUEST, false, 1000000);
    rd_metrics_time(RD_LATENCY_REQUEST, false, 500000000000);
    rd_metrics_ended(RANDD_ERR_LIMIT);
    rd_metrics_ended(RANDD_ERR_NO_MEMORY);
    return NULL;
}

static void metrics_add_up_across_threads(void)
{
    rd_metrics_add(RD_GAUGE_CONNECTIONS, THREADS * ROUNDS + 7);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CU_ASSERT_EQUAL_FATAL(pthread_create(&threads[i], NULL, record, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    static char text[1 << 16];
    FILE *out = fmemopen(text, sizeof text, "w");
    rd_metrics_print(out);
    fclose(out);
    CU_ASSERT(!!strstr(text, "\nrandd_values_total{backend=\"gpu\",delivery=\"shm\"} 80000\n"));
    CU_ASSERT(!!strstr(text, "\nrandd_bytes_total{backend=\"gpu\",delivery=\"shm\"} 640000\n"));
    CU_ASSERT(!!strstr(text, "\nrandd_connections 7\n"));
    CU_ASSERT(!!strstr(text, "\nrandd_refusals_total{code=\"limit\"} 40\n"));
    CU_ASSERT(!!strstr(text, "\nrandd_requests_total{outcome=\"failed\"} 40\n"));
    CU_ASSERT(!!strstr(text, "request_seconds_bucket{backend=\"cpu\",le=\"0.0003\"} 0\n"));
    CU_ASSERT(!!strstr(text, "request_seconds_bucket{backend=\"cpu\",le=\"0.001\"} 40\n"));
    CU_ASSERT(!!strstr(text, "request_seconds_bucket{backend=\"cpu\",le=\"+Inf\"} 80\n"));
    CU_ASSERT(!!strstr(text, "request_seconds_sum{backend=\"cpu\"} 20000.040000000\n"));
}

typedef struct loops {
    rd_liveness *liveness;
    unsigned stuck;
} loops;

static void wake_three(void *context)
{
    const loops *all = context;
    for (unsigned loop = 0; loop < 3; loop++)
        if (loop != all->stuck)
            rd_liveness_answer(all->liveness, loop);
}

static void a_probe_needs_a_fresh_answer_from_every_loop(void)
{
    loops all = {.stuck = 3};
    all.liveness = rd_liveness_new(3, wake_three, &all);
    unsigned stuck;
    CU_ASSERT(rd_liveness_probe(all.liveness, 1000, &stuck));
    for (all.stuck = 0; all.stuck < 3; all.stuck++)
        CU_ASSERT(!rd_liveness_probe(all.liveness, 1000, &stuck) && stuck == all.stuck);
    CU_ASSERT(rd_liveness_probe(all.liveness, 1000, &stuck));
    CU_ASSERT(rd_liveness_pause(all.liveness, 1));
    rd_liveness_end(all.liveness);
    CU_ASSERT_FALSE(rd_liveness_pause(all.liveness, 3600000000));
    rd_liveness_free(all.liveness);
}

/* What log_some writes to a pipe. */
static const char *captured(void (*log_some)(void))
{
    static char text[PIPE_BYTES + 1];
    int ends[2], original = dup(STDERR_FILENO);
    CU_ASSERT_EQUAL_FATAL(pipe(ends), 0);
    CU_ASSERT_EQUAL_FATAL(fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES), PIPE_BYTES);
    dup2(ends[1], STDERR_FILENO);
    log_some();
    dup2(original, STDERR_FILENO);
    close(original);
    close(ends[1]);
    ssize_t bytes = read(ends[0], text, PIPE_BYTES);
    text[bytes > 0 ? bytes : 0] = '\0';
    close(ends[0]);
    return text;
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static void log_odd_text(void)
{
    rd_log_line(RD_LOG_WARNING, "%s", "a\n<0>b\033[2J\xFF \xC3\xA9 %n");
    rd_log_line(RD_LOG_DEBUG, "not at the default level");
    rd_log_line(RD_LOG_INFO, "%5000d", 1);
}

static void an_event_is_one_harmless_line(void)
{
    const char *text = captured(log_odd_text);
    CU_ASSERT(!!strstr(text, "warning: a?<0>b?[2J? \xC3\xA9 %n\n"));
    CU_ASSERT_EQUAL(count_lines(text), 2);
}

static void log_flood(void)
{
    for (int i = 0; i < 10000; i++)
        rd_log_client(RD_LOG_WARNING, "flood");
}

static void log_one(void)
{
    rd_log_line(RD_LOG_WARNING, "one");
}

static void clients_cannot_flood_the_log(void)
{
    size_t lines = count_lines(captured(log_flood));
    CU_ASSERT(lines >= 10 && lines < 1000);
    CU_ASSERT(!!strstr(captured(log_one), " lines dropped) one\n"));
}

int main(void)
{
    static const CU_TestInfo tests[] = {UNIT_TEST(metrics_add_up_across_threads),
                                        UNIT_TEST(a_probe_needs_a_fresh_answer_from_every_loop),
                                        UNIT_TEST(an_event_is_one_harmless_line),
                                        UNIT_TEST(clients_cannot_flood_the_log), CU_TEST_INFO_NULL};
    return unit_run("service", tests);
}
