#include "bench/harness/supervisor.h"

#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/report.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <dirent.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_TAIL_BYTES = 2048
};

typedef struct worker {
    pid_t pid; /* also the process group of all that it starts; 0: none */
    int channel;
    FILE *log; /* their standard error */
} worker;

static volatile sig_atomic_t interrupted;
static int supervisor_channel;

static void send_failure(const char *message)
{
    rd_row_result result = {0};
    snprintf(result.error, sizeof result.error, "%s", message);
    if (write(supervisor_channel, &result, sizeof result) < 0)
        fputs(message, stderr);
}

static void end_group(int number)
{
    (void)number;
    kill(0, SIGKILL);
}

/* Measures each row that it is sent. NULL, the last, stops the shared daemons. */
static _Noreturn void work(int channel, FILE *log)
{
    setpgid(0, 0);
    signal(SIGHUP, end_group);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    dup2(fileno(log), STDERR_FILENO);
    supervisor_channel = channel;
    rd_on_failure(send_failure);

    struct rlimit files;
    rd_require(getrlimit(RLIMIT_NOFILE, &files) == 0, "getrlimit");
    files.rlim_cur = files.rlim_max;
    rd_require(setrlimit(RLIMIT_NOFILE, &files) == 0, "setrlimit");
    /* Either would free root's daemons from the limit on descriptors in flight. */
    prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN);
    prctl(PR_CAPBSET_DROP, CAP_SYS_RESOURCE);

    for (;;) {
        const rd_row *row = NULL;
        rd_receive_all(channel, &row, sizeof(const rd_row *));
        rd_row_result result = {0};
        if (row) {
            result.target = row->target;
            row->measure(row, &result);
        } else {
            rd_shared_daemons_stop();
        }
        rd_send_all(channel, &result, sizeof result);
    }
}

static worker start_worker(void)
{
    int ends[2];
    rd_socket_pair(false, ends);
    worker current = {.channel = ends[0], .log = tmpfile()};
    rd_require(current.log != NULL, "tmpfile");
    current.pid = fork();
    rd_require(current.pid >= 0, "fork");
    if (current.pid == 0) {
        close(ends[0]);
        work(ends[1], current.log);
    }
    setpgid(current.pid, current.pid);
    close(ends[1]);
    return current;
}

static void show_log_tail(FILE *log)
{
    char text[LOG_TAIL_BYTES];
    if (fseek(log, -LOG_TAIL_BYTES, SEEK_END) != 0)
        rewind(log);
    fwrite(text, 1, fread(text, 1, sizeof text, log), stderr);
}

static void stop_worker(worker *current, bool failed)
{
    kill(-current->pid, SIGKILL);
    while (waitpid(-current->pid, NULL, 0) > 0)
        continue;
    if (failed)
        show_log_tail(current->log);
    fclose(current->log);
    close(current->channel);
    current->pid = 0;
}

static rd_row_result ask(const worker *current, const rd_row *row)
{
    double deadline = rd_bench.deadline * (1 + (row ? row->extra_deadlines : 0));
    rd_send_all(current->channel, &row, sizeof(const rd_row *));
    rd_row_result result = {0};
    struct pollfd answer = {.fd = current->channel, .events = POLLIN};
    int ready = poll(&answer, 1, (int)(1000 * deadline));
    if (interrupted)
        snprintf(result.error, sizeof result.error, "interrupted");
    else if (ready <= 0)
        snprintf(result.error, sizeof result.error, "not done after %g s", deadline);
    else if (!rd_try_receive_all(current->channel, &result, sizeof result))
        snprintf(result.error, sizeof result.error, "the benchmark's worker crashed");
    return result;
}

static void interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    rd_require(folder != NULL, path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

static bool run_rows(void)
{
    size_t count = 0;
    const rd_row *rows = rd_rows(&count);
    worker current = {0};
    bool passed = true;
    for (const rd_row *row = rows; row < rows + count && !interrupted; row++) {
        if (!rd_is_chosen(row))
            continue;
        if (!current.pid)
            current = start_worker();
        double start = rd_seconds_now();
        rd_row_result result = ask(&current, row);
        rd_report_row(row, &result, rd_seconds_now() - start);
        if (result.error[0]) {
            passed = false;
            stop_worker(&current, true);
        }
    }
    if (current.pid) {
        rd_row_result last_result = ask(&current, NULL);
        if (last_result.error[0]) {
            passed = false;
            fprintf(stderr, "randd-bench: while stopping: %s\n", last_result.error);
        }
        stop_worker(&current, last_result.error[0]);
    }
    return passed;
}

bool rd_run_chosen_rows(void)
{
    /* Not under $TMPDIR, which may be too long for a socket's path. */
    static char folder[] = "/tmp/randd-bench-XXXXXX";
    rd_require(mkdtemp(folder) != NULL, "mkdtemp");
    /* Some neighbours connect as another user. */
    rd_require(chmod(folder, 0711) == 0, "chmod");
    rd_daemons_use_folder(folder);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    bool passed = run_rows();
    remove_folder(folder);
    return passed && !interrupted;
}
