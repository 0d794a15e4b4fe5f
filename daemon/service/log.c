#include "daemon/service/log.h"

#include "core/error.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_BYTES = 1024, /* under PIPE_BUF, so that lines of different threads never mix */
    CLIENT_LINES_A_SECOND = 10
};

typedef enum destination {
    TO_FILE,
    TO_TERMINAL,
    TO_JOURNAL
} destination;

static const struct {
    int priority;
    const char *label, *colour;
} levels[] = {
    [RD_LOG_ERROR] = {LOG_ERR, "error: ", "\033[1;31m"},
    [RD_LOG_WARNING] = {LOG_WARNING, "warning: ", "\033[1;33m"},
    [RD_LOG_INFO] = {LOG_INFO, "", ""},
    [RD_LOG_DEBUG] = {LOG_DEBUG, "debug: ", "\033[2m"},
};

/* A process has one stderr, so this state is the process's too. */
static atomic_int last_level = RD_LOG_INFO;
static pthread_once_t destination_once = PTHREAD_ONCE_INIT;
static destination stderr_goes;
static atomic_llong client_second;
static atomic_ullong client_lines, dropped_lines;

static void find_destination(void)
{
    /* The variable is inherited, so it counts only if it names this very stream. */
    const char *journal = getenv("JOURNAL_STREAM"), *terminal = getenv("TERM");
    struct stat stream;
    char identity[48];
    if (journal && fstat(STDERR_FILENO, &stream) == 0) {
        snprintf(identity, sizeof identity, "%llu:%llu", (unsigned long long)stream.st_dev,
                 (unsigned long long)stream.st_ino);
        if (strcmp(identity, journal) == 0)
            stderr_goes = TO_JOURNAL;
    }
    if (isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0 && !getenv("NO_COLOR"))
        stderr_goes = TO_TERMINAL;
}

static size_t write_prefix(char line[LINE_BYTES], rd_log_level level)
{
    pthread_once(&destination_once, find_destination);
    if (stderr_goes == TO_JOURNAL)
        return (size_t)snprintf(line, LINE_BYTES, "<%d>", levels[level].priority);
    time_t now = time(NULL);
    struct tm utc;
    size_t length = strftime(line, LINE_BYTES, "%Y-%m-%dT%H:%M:%SZ ", gmtime_r(&now, &utc));
    bool coloured = stderr_goes == TO_TERMINAL && *levels[level].colour;
    return length + (size_t)snprintf(line + length, LINE_BYTES - length, "%s%s%s",
                                     coloured ? levels[level].colour : "", levels[level].label,
                                     coloured ? "\033[0m" : "");
}

static bool wanted(rd_log_level level)
{
    return (int)level <= atomic_load_explicit(&last_level, memory_order_relaxed);
}

void rd_log_set_level(rd_log_level level)
{
    atomic_store(&last_level, (int)level);
}

void rd_log_line(rd_log_level level, const char *format, ...)
{
    if (!wanted(level))
        return;
    int saved_errno = errno;
    char line[LINE_BYTES];
    size_t length = write_prefix(line, level);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    rd_make_printable(line + length);
    length = strlen(line);
    line[length++] = '\n';
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

static bool room_for_client_line(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (atomic_exchange(&client_second, now.tv_sec) != now.tv_sec)
        atomic_store(&client_lines, 0);
    struct pollfd stream = {.fd = STDERR_FILENO, .events = POLLOUT};
    return atomic_fetch_add(&client_lines, 1) < CLIENT_LINES_A_SECOND && poll(&stream, 1, 0) == 1;
}

void rd_log_client(rd_log_level level, const char *format, ...)
{
    if (!wanted(level))
        return;
    if (!room_for_client_line()) {
        atomic_fetch_add(&dropped_lines, 1);
        return;
    }
    char text[RD_MESSAGE_BYTES + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    /* A single line, since poll only guarantees room for one write. */
    unsigned long long dropped = atomic_exchange(&dropped_lines, 0);
    if (dropped > 0)
        rd_log_line(level, "(%llu lines about clients dropped) %s", dropped, text);
    else
        rd_log_line(level, "%s", text);
}
