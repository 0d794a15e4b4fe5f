#include "bench/harness/failure.h"

#include "core/error.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*reporter)(const char *message);

void rd_on_failure(void (*report)(const char *message))
{
    reporter = report;
}

void rd_fail_row(const char *format, ...)
{
    static pthread_mutex_t first_only = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_only);

    char message[RD_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    rd_make_printable(message);
    if (reporter)
        reporter(message);
    else
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    _exit(1);
}

void rd_fail_row_for_errno(const char *call)
{
    rd_fail_row("%s: %s", call, strerror(errno));
}

void *rd_allocate(size_t bytes)
{
    const size_t line = 64;
    void *memory = aligned_alloc(line, (bytes / line + 1) * line);
    rd_require(memory != NULL, "aligned_alloc");
    return memset(memory, 0, bytes);
}

char *rd_new_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    rd_require(length >= 0, "vasprintf");
    return text;
}
