/* Rows run in a worker process that is thrown away when one fails, so nothing here returns an error
 * and no failure needs cleaning up after. */
#ifndef RD_BENCH_FAILURE_H
#define RD_BENCH_FAILURE_H

#include <stdbool.h>
#include <stddef.h>

/* Failures go to standard error until this names a function to take them. */
void rd_on_failure(void (*report)(const char *message));

/* Ends the process, from any thread. */
_Noreturn void rd_fail_row(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void rd_fail_row_for_errno(const char *call);

static inline void rd_require(bool succeeded, const char *call)
{
    if (!succeeded)
        rd_fail_row_for_errno(call);
}

/* Zeroed, touched and aligned to a cache line. The caller frees it. */
void *rd_allocate(size_t bytes);

/* Formats a string, which the caller frees. */
char *rd_new_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
