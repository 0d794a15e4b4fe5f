/* The step to a narrow dtype, from its definition. It shares no code or table with core. */
#ifndef RD_TESTS_CONFORMANCE_NARROWING_H
#define RD_TESTS_CONFORMANCE_NARROWING_H

#include "core/plan.h"

typedef struct {
    rd_dtype dtype;
    double lowest, highest; /* of a real dtype's numbers in the support */
} narrowing;

/* wide is the f32 or i32 plan with the same parameters. */
narrowing narrowing_of(const rd_plan *wide, rd_dtype dtype);

/* Writes count elements. Gives false if the dtype cannot hold one of them. */
bool narrowing_apply(const narrowing *step, const void *wide, size_t count, void *out);

#endif
