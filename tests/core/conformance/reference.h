/* The bytes that a plan must give, straight from the definition of an address: each row's words one
 * at a time from the scalar engines, through the sampler. It shares nothing with the back ends'
 * ways of cutting rows, seeking or making words. */
#ifndef RD_TESTS_CONFORMANCE_REFERENCE_H
#define RD_TESTS_CONFORMANCE_REFERENCE_H

#include "core/cpu/generate.h"

/* Aborts if out of memory. */
void reference_values(const rd_plan *plan, rd_isa isa, unsigned char *out);

#endif
