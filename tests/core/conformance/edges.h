/* Requests at the edges of the ways in which the GPU cuts its work, which random ones seldom meet.
 */
#ifndef RD_TESTS_CONFORMANCE_EDGES_H
#define RD_TESTS_CONFORMANCE_EDGES_H

#include "tests/core/conformance/forms.h"

size_t edge_count(void);
/* Makes and plans request n, with a sampler that suits this form; false if it is refused. */
bool edge_case(test_case *made, size_t n, form purpose);

#endif
