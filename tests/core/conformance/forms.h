/* Turns a planned case of consecutive streams and values into the other forms of request. Each of
 * these plans the case afresh. */
#ifndef RD_TESTS_CONFORMANCE_FORMS_H
#define RD_TESTS_CONFORMANCE_FORMS_H

#include "tests/core/conformance/cases.h"

typedef enum {
    FORM_PARAMETERS,
    FORM_IDS,
    FORM_BOXES,
    FORM_DTYPES,
    FORM_PLAIN
} form;

/* Moves about as many rows, of the same length, into a box. Rows that were aligned to Philox's
 * blocks stay so if keep_alignment is set. */
void form_add_box(test_case *changed, bool keep_alignment);

/* Gives its streams ids. A box must come first. */
void form_add_ids(test_case *changed);

/* A bit for each parameter that may have an element for each value. */
unsigned form_numeric_parameters(const rd_distribution *distribution);

/* Gives those parameters elements of this type. With 0, the types are random if only some of the
 * parameters are chosen, and else the case's own numbers are among the elements, in f64. This comes
 * last. It gives false, and leaves the case to be made anew, if no such elements are accepted. */
bool form_add_elements(test_case *changed, unsigned parameters, randd_param_type type);

/* Plans a part, with its own copies of just the elements and ids that it needs. */
bool form_plan_part(test_case *part, const test_case *whole, rd_range range);

#endif
