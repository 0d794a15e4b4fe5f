#include "bench/harness/daemon.h"

#include "bench/harness/certificate.h"
#include "bench/harness/client.h"
#include "bench/harness/failure.h"
#include "bench/harness/options.h"
#include "bench/harness/process.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *socket_folder;
static rd_daemon shared[RD_DAEMON_KINDS];

void rd_daemons_use_folder(const char *folder)
{
    socket_folder = folder;
}

static pid_t launch(const rd_daemon *daemon, rd_daemon_kind kind)
{
    char *arguments[RD_MAX_WORDS + 9] = {
        rd_bench.daemon ? rd_new_text("%s", rd_bench.daemon)
                        : rd_new_text("%s/randd", rd_bench.programs),
        rd_new_text("--listen=%s", daemon->unix_address),
        rd_new_text("--listen=%s", daemon->tcp_address),
        rd_new_text("--metrics=127.0.0.1:%u", daemon->metrics_port)};
    size_t count = 4;
    for (size_t i = 0; i < rd_bench.settings.count; i++)
        arguments[count++] = rd_new_text("--%s", rd_bench.settings.items[i]);
    if (kind == RD_DAEMON_CPU || kind == RD_DAEMON_GPU)
        arguments[count++] = rd_new_text("--backend=%s", kind == RD_DAEMON_CPU ? "cpu" : "gpu");
    if (kind == RD_DAEMON_TLS) {
        arguments[count++] = rd_new_text("--listen=%s", daemon->tls_address);
        arguments[count++] = rd_new_text("--tls-certificate=%s", daemon->tls_identity);
        arguments[count++] = rd_new_text("--tls-key=%s", daemon->tls_identity);
        arguments[count++] = rd_new_text("--tls-client-ca=%s", daemon->tls_identity);
    }
    pid_t pid = rd_spawn((const char *const *)arguments, NULL);
    for (size_t i = 0; i < count; i++)
        free(arguments[i]);
    return pid;
}

static void await_service(rd_daemon *daemon)
{
    const randd_server_info *info = NULL;
    randd_options options = {.size = sizeof options, .failover_timeout_ms = 1};
    randd_client *client = randd_open(daemon->unix_address, &options);
    randd_status status;
    while ((status = randd_describe(client, &info)) != RANDD_OK) {
        if (status != RANDD_ERR_CONNECTION && status != RANDD_ERR_TIMEOUT)
            rd_require_ok(client, status);
        if (rd_has_ended(daemon->pid, "randd"))
            rd_fail_row("randd ended at once");
        rd_pause(0.005);
    }
    for (const char *const *feature = info->features; *feature; feature++) {
        daemon->has_gpu |= strcmp(*feature, "gpu") == 0;
        daemon->has_curand |= strcmp(*feature, "curand") == 0;
    }
    randd_close(client);
}

rd_daemon rd_daemon_start(rd_daemon_kind kind)
{
    static unsigned started;
    rd_daemon daemon = {0};
    uint16_t tls_port = 0;
    int held[] = {rd_listen_tcp(&daemon.port), rd_listen_tcp(&daemon.metrics_port),
                  rd_listen_tcp(&tls_port)};
    for (size_t i = 0; i < RD_LENGTH(held); i++)
        close(held[i]);
    daemon.unix_path = rd_new_text("%s/%d-%u", socket_folder, getpid(), started++);
    daemon.unix_address = rd_new_text("unix:%s", daemon.unix_path);
    daemon.tcp_address = rd_new_text("127.0.0.1:%u", daemon.port);
    if (kind == RD_DAEMON_TLS) {
        daemon.tls_address = rd_new_text("tls:127.0.0.1:%u", tls_port);
        daemon.tls_identity = rd_new_text("%s.pem", daemon.unix_path);
        rd_write_identity(daemon.tls_identity);
    }
    daemon.pid = launch(&daemon, kind);
    await_service(&daemon);
    return daemon;
}

static void release(rd_daemon *daemon)
{
    free(daemon->unix_path);
    free(daemon->unix_address);
    free(daemon->tcp_address);
    free(daemon->tls_address);
    free(daemon->tls_identity);
    *daemon = (rd_daemon){0};
}

void rd_daemon_stop(rd_daemon *daemon)
{
    kill(daemon->pid, SIGTERM);
    rd_await(daemon->pid, "randd");
    release(daemon);
}

void rd_daemon_kill(rd_daemon *daemon)
{
    if (rd_has_ended(daemon->pid, "randd"))
        rd_fail_row("randd ended by itself");
    kill(daemon->pid, SIGKILL);
    waitpid(daemon->pid, NULL, 0);
    release(daemon);
}

const rd_daemon *rd_shared_daemon_of(rd_daemon_kind kind)
{
    if (!shared[kind].pid)
        shared[kind] = rd_daemon_start(kind);
    return &shared[kind];
}

const rd_daemon *rd_shared_daemon(void)
{
    return rd_shared_daemon_of(RD_DAEMON_DEFAULT);
}

void rd_shared_daemons_stop(void)
{
    for (size_t kind = 0; kind < RD_DAEMON_KINDS; kind++)
        if (shared[kind].pid)
            rd_daemon_stop(&shared[kind]);
}

double rd_daemon_metric(const rd_daemon *daemon, const char *name)
{
    static const char request[] = "GET /metrics HTTP/1.0\r\n\r\n";
    int connection = rd_connect_tcp(daemon->metrics_port, 1);
    rd_send_all(connection, request, strlen(request));
    FILE *reply = fdopen(connection, "r");
    rd_require(reply != NULL, "fdopen");

    char line[512];
    size_t length = strlen(name);
    bool found = false;
    double sum = 0;
    while (fgets(line, sizeof line, reply)) {
        const char *value = strrchr(line, ' ');
        if (value && strncmp(line, name, length) == 0 && strchr("{, ", line[length])) {
            sum += strtod(value, NULL);
            found = true;
        }
    }
    fclose(reply);
    if (!found)
        rd_fail_row("the daemon has no metric %s", name);
    return sum;
}

void rd_daemon_await_stillness(const rd_daemon *daemon)
{
    double given = -1;
    double before = 0;
    do {
        rd_pause(0.05);
        before = given;
        given = rd_daemon_metric(daemon, "randd_bytes_total") +
                rd_daemon_metric(daemon, "randd_mappings");
    } while (given > before);
}
