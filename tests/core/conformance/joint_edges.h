/* The same as edges.h, for the entries that have kernels of their own: joint values and Sobol
 * points. */
#ifndef RD_TESTS_CONFORMANCE_JOINT_EDGES_H
#define RD_TESTS_CONFORMANCE_JOINT_EDGES_H

#include "tests/core/conformance/cases.h"

size_t joint_edge_count(void);
/* Makes and plans request n, in a narrow dtype if asked and if one can hold it; false if it is
 * refused. Its arrays are valid until the next call. */
bool joint_edge_case(test_case *made, size_t n, bool narrow);

#endif
