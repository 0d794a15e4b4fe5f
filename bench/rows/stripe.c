/* A fill that is striped over several daemons. */
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/filler.h"
#include "bench/harness/sockets.h"
#include "bench/rows/rows.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct striped {
    rd_filler filler; /* first, since its calls point to it */
    char *servers;
} striped;

/* A new client each time: an old one would have learnt in the warm-up which server to avoid. */
static void fill_afresh(rd_calls *calls, uint64_t index, unsigned variant)
{
    striped *job = calls->self;
    /* Far longer than the fill, but short enough that waiting it out still gives a figure. */
    randd_options options = {
        .size = sizeof options, .flags = RANDD_STRIPE, .connect_timeout_ms = 1000};
    job->filler.client = randd_open(job->servers, &options);
    rd_filler_call(calls, index, variant);
    randd_close(job->filler.client);
    job->filler.client = NULL;
}

static void against_good_daemons(const rd_row *row, rd_row_result *result)
{
    uint16_t port = 0;
    int mute = rd_listen_tcp(&port);
    rd_require(listen(mute, SOMAXCONN) == 0, "listen");
    const char *first = rd_shared_daemon()->tcp_address;
    const char *second = rd_shared_daemon_of(RD_DAEMON_CPU)->tcp_address;
    striped jobs[] = {{.servers = rd_new_text("%s,127.0.0.1:%u,%s", first, port, second)},
                      {.servers = rd_new_text("%s,%s", first, second)}};
    /* --quick must leave it large enough to be striped. */
    uint64_t bytes = rd_bench.quick ? row->bytes / 8 : row->bytes;
    rd_side sides[RD_LENGTH(jobs)];
    for (size_t i = 0; i < RD_LENGTH(jobs); i++) {
        sides[i] = rd_filler_open(&jobs[i].filler, NULL, bytes, i ? &jobs[0].filler : NULL);
        sides[i].units = 1;
        jobs[i].filler.calls.call = fill_afresh;
    }
    rd_compare(row, sides[0], sides[1], result);
    for (size_t i = 0; i < RD_LENGTH(jobs); i++) {
        rd_filler_close(&jobs[i].filler);
        free(jobs[i].servers);
    }
    close(mute);
}

void rd_add_stripe_rows(void)
{
    rd_add_row((rd_row){
        "stripe/mute", "256 MiB striped over two daemons and a listener that never answers",
        "the two daemons alone", .target = {RD_RATIO_AT_LEAST, 0.8},
        .measure = against_good_daemons, .bytes = 256 * RD_MIB, .extra_deadlines = 1});
}
