/* Seeded random requests for any catalogue entry, made from what the entry says of itself. */
#ifndef RD_TESTS_CONFORMANCE_CASES_H
#define RD_TESTS_CONFORMANCE_CASES_H

#include "core/plan.h"

enum {
    CASE_ARRAY_LENGTH = 1600,
    CASE_SETS = 32
};

typedef struct {
    randd_request request;
    rd_plan plan;
    uint64_t serial;
    randd_param params[RD_MAX_PARAMETERS];
    double arrays[RD_MAX_PARAMETERS][CASE_ARRAY_LENGTH];
    randd_axis box[RANDD_MAX_AXES];
    uint64_t *ids;
    /* With a parameter for each value, each position has the lone numbers of one of these sets. */
    randd_param sets[CASE_SETS][RD_MAX_PARAMETERS];
    size_t set_count;
    uint8_t *set_of;
    void *elements[RD_MAX_PARAMETERS];
} test_case;

uint64_t random_below(uint64_t limit);
double random_number(const rd_parameter *parameter);

/* Searches for parameters that lead to this sampler with this engine and dtype; false if it finds
 * none. RD_DTYPE_NONE stands for any of 32 or 64 bits. */
bool case_find_parameters(test_case *found, size_t catalogue_index, uint32_t sampler,
                          rd_engine_id engine, rd_dtype dtype);
/* Gives it a new address with about this many bytes. */
void case_move(test_case *moved, size_t bytes);
/* Plans its request afresh. */
bool case_plan(test_case *planned);
/* Releases its plan, and takes a new serial for the next. */
void case_forget_plan(test_case *planned);
/* A request for one value of its distribution, dtype and engine, with these parameters. */
randd_request case_scalar_request(const test_case *asked, const randd_param *params);

/* Prints it as arguments for randc, and then what its arrays hold for this position. */
void case_print(const test_case *printed, uint64_t position);

#endif
