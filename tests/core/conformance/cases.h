/* Seeded random requests for any catalogue entry, made from what the entry says of itself. */
#ifndef RD_TESTS_CONFORMANCE_CASES_H
#define RD_TESTS_CONFORMANCE_CASES_H

#include "core/plan.h"

enum {
    CASE_ARRAY_LENGTH = 1600
};

typedef struct {
    randd_request request;
    rd_plan plan;
    uint64_t serial;
    randd_param params[RD_MAX_PARAMETERS];
    double arrays[RD_MAX_PARAMETERS][CASE_ARRAY_LENGTH];
} test_case;

uint64_t random_below(uint64_t limit);

/* Searches for parameters that lead to this sampler with this engine; false if it finds none. */
bool case_find_parameters(test_case *found, size_t catalogue_index, uint32_t sampler,
                          rd_engine_id engine);
/* Gives it a new address with about this many bytes. */
void case_move(test_case *moved, size_t bytes);
/* Plans its request afresh. */
bool case_plan(test_case *planned);

/* Prints it as arguments for randc. */
void case_print(const test_case *printed);

#endif
