#include "bench/harness/process.h"

#include "bench/harness/failure.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t rd_try_spawn(const char *const *arguments, int *channel)
{
    int ends[2] = {-1, -1};
    if (channel)
        rd_socket_pair(false, ends);
    else
        ends[1] = open("/dev/null", O_RDWR | O_CLOEXEC);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t pid = -1;
    int problem =
        posix_spawnp(&pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);

    close(ends[1]);
    if (channel && problem)
        close(ends[0]);
    else if (channel)
        *channel = ends[0];
    errno = problem;
    return problem ? -1 : pid;
}

pid_t rd_spawn(const char *const *arguments, int *channel)
{
    pid_t pid = rd_try_spawn(arguments, channel);
    rd_require(pid > 0, arguments[0]);
    return pid;
}

static bool reap(pid_t pid, const char *name, int flags)
{
    int status = 0;
    pid_t ended = waitpid(pid, &status, flags);
    rd_require(ended >= 0, "waitpid");
    if (ended && WIFSIGNALED(status))
        rd_fail_row("%s ended: %s", name, strsignal(WTERMSIG(status)));
    if (ended && WEXITSTATUS(status))
        rd_fail_row("%s ended with status %d", name, WEXITSTATUS(status));
    return ended != 0;
}

void rd_await(pid_t pid, const char *name)
{
    reap(pid, name, 0);
}

bool rd_has_ended(pid_t pid, const char *name)
{
    return reap(pid, name, WNOHANG);
}

char *rd_read_field(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char line[256];
    char *value = NULL;
    size_t length = strlen(key);
    while (!value && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, length) != 0)
            continue;
        const char *rest = line + length + strspn(line + length, ": \t");
        value = strndup(rest, strcspn(rest, "\n"));
    }
    fclose(file);
    return value;
}

static double memory_mib(pid_t pid, const char *key)
{
    char *path = rd_new_text("/proc/%d/status", pid);
    char *kib = rd_read_field(path, key);
    double mib = kib ? strtod(kib, NULL) / 1024 : 0;
    free(kib);
    free(path);
    return mib;
}

double rd_resident_mib(pid_t pid)
{
    double mib = memory_mib(pid, "VmRSS");
    if (mib == 0)
        rd_fail_row("cannot read the resident size of process %d", pid);
    return mib;
}

double rd_peak_mib(pid_t pid)
{
    return fmax(memory_mib(pid, "VmHWM"), memory_mib(pid, "VmRSS"));
}

double rd_cpu_seconds(pid_t pid)
{
    clockid_t clock;
    errno = clock_getcpuclockid(pid, &clock);
    rd_require(errno == 0, "clock_getcpuclockid");
    return rd_clock_seconds(clock);
}
