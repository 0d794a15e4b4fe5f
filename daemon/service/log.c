#include "daemon/service/log.h"

#include "core/clock.h"
#include "core/error.h"
#include "daemon/service/metrics.h"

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
    LINE_BYTES = 1024, /* under PIPE_BUF, so that a line is never mixed with another process's */
    QUEUED_LINES = 128,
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct {
    bool has_writer;
    uint64_t added, written;
    char lines[QUEUED_LINES][LINE_BYTES];
} queue;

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

static void drop_line(void)
{
    atomic_fetch_add(&dropped_lines, 1);
    rd_metrics_count(RD_COUNT_DROPPED_LINES);
}

static void write_line(const char *line)
{
    struct pollfd stream = {.fd = STDERR_FILENO, .events = POLLOUT};
    while (write(STDERR_FILENO, line, strlen(line)) < 0)
        if ((errno != EINTR && errno != EAGAIN) || poll(&stream, 1, -1) < 0) {
            drop_line();
            return;
        }
}

static void *write_queued_lines(void *unused)
{
    pthread_mutex_lock(&lock);
    while (queue.has_writer) {
        if (queue.written == queue.added) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        pthread_mutex_unlock(&lock);
        write_line(queue.lines[queue.written % QUEUED_LINES]);
        pthread_mutex_lock(&lock);
        queue.written++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void rd_log_start(void)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    queue.has_writer = pthread_create(&thread, NULL, write_queued_lines, NULL) == 0;
    if (queue.has_writer) {
        pthread_setname_np(thread, "randd-log");
        pthread_detach(thread);
    }
    pthread_mutex_unlock(&lock);
}

void rd_log_flush(unsigned milliseconds)
{
    uint64_t deadline = rd_nanoseconds() + milliseconds * RD_MILLISECOND;
    pthread_mutex_lock(&lock);
    while (queue.written != queue.added && rd_wait_until(&changed, &lock, deadline))
        continue;
    pthread_mutex_unlock(&lock);
}

__attribute__((format(printf, 2, 0))) static void log_line(rd_log_level level, const char *format,
                                                           va_list arguments)
{
    int saved_errno = errno;
    char line[LINE_BYTES];
    size_t length = write_prefix(line, level), text = length;
    unsigned long long dropped = atomic_exchange(&dropped_lines, 0);
    if (dropped > 0)
        length +=
            (size_t)snprintf(line + length, sizeof line - length, "(%llu lines dropped) ", dropped);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    rd_make_printable(line + text);
    memcpy(line + strlen(line), "\n", 2);

    pthread_mutex_lock(&lock);
    if (!queue.has_writer) {
        write_line(line);
    } else if (queue.added - queue.written < QUEUED_LINES) {
        memcpy(queue.lines[queue.added++ % QUEUED_LINES], line, sizeof line);
        pthread_cond_broadcast(&changed);
    } else {
        atomic_fetch_add(&dropped_lines, dropped);
        drop_line();
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

void rd_log_line(rd_log_level level, const char *format, ...)
{
    if (!wanted(level))
        return;
    va_list arguments;
    va_start(arguments, format);
    log_line(level, format, arguments);
    va_end(arguments);
}

static bool room_for_client_line(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (atomic_exchange(&client_second, now.tv_sec) != now.tv_sec)
        atomic_store(&client_lines, 0);
    return atomic_fetch_add(&client_lines, 1) < CLIENT_LINES_A_SECOND;
}

void rd_log_client(rd_log_level level, const char *format, ...)
{
    if (!wanted(level))
        return;
    if (!room_for_client_line()) {
        drop_line();
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    log_line(level, format, arguments);
    va_end(arguments);
}
