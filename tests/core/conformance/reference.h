/* The bytes that a case must give, straight from the definition of an address: each row's words one
 * at a time from the scalar engines, through the sampler of a request that has lone numbers and a
 * dtype of 32 or 64 bits. It shares nothing with the back ends' layouts, their ways of seeking or
 * making words, their loops for a parameter for each value, or their narrowing. Permutations are
 * written out again, and joint vectors and Sobol points come from a request for each row. */
#ifndef RD_TESTS_CONFORMANCE_REFERENCE_H
#define RD_TESTS_CONFORMANCE_REFERENCE_H

#include "core/cpu/generate.h"
#include "tests/core/conformance/cases.h"

/* Gives false if a value does not fit the dtype. Aborts if out of memory. */
bool reference_values(const test_case *wanted, rd_isa isa, unsigned char *out);

#endif
