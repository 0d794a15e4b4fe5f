/* What the tests of cursors, checkpoints and receipts share. */
#ifndef RD_TESTS_UNIT_CURSOR_CHECKS_H
#define RD_TESTS_UNIT_CURSOR_CHECKS_H

#include "tests/support/unit.h"

#include <randd.h>
#include <stdbool.h>
#include <string.h>

#define REQUEST(...) (&(randd_request){.size = sizeof(randd_request), .distribution = __VA_ARGS__})
#define PARAMS(...)                         \
    .params = (randd_param[]){__VA_ARGS__}, \
    .param_count = sizeof((randd_param[]){__VA_ARGS__}) / sizeof(randd_param)
#define OPEN(...)           \
    randd_cursor_open(NULL, \
                      &(randd_cursor_options){.size = sizeof(randd_cursor_options), __VA_ARGS__})
#define SUCCEEDS(call) CU_ASSERT_EQUAL_FATAL(call, RANDD_OK)

extern const char *const portable_engines[3];
/* As a daemon would answer for a curand-* engine. */
extern const randd_reply from_gpu, from_cpu, from_later_gpu;

/* Whether status is expected and message names cause. Prints both if not. */
bool failed_with(randd_status status, const char *message, randd_status expected,
                 const char *cause);
bool cursor_failed(const randd_cursor *cursor, randd_status status, randd_status expected,
                   const char *cause);

/* Whether a plain fill of request gives these bytes. */
bool fill_gives(const randd_request *request, const void *values, size_t bytes);
/* Whether the cursor's next draw of what would start there. */
bool next_is_at(randd_cursor *cursor, const randd_request *what, uint64_t origin, uint64_t offset);
bool same_place(randd_cursor *a, randd_cursor *b);

/* body with its checksum; valid until the next call. */
const char *with_checksum(const char *body);

#endif
