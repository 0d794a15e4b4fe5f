/* Runs a program's CUnit tests. Programs run from the root of the source tree. */
#ifndef RD_TESTS_UNIT_H
#define RD_TESTS_UNIT_H

#include <CUnit/CUnit.h>

/* clang-format off */
#define UNIT_TEST(function) {#function, function}
/* clang-format on */

/* tests ends with CU_TEST_INFO_NULL. Returns main's exit status. */
int unit_run(const char *suite, const CU_TestInfo *tests);

/* Says why, and returns the exit status that ctest reports as skipped. */
int unit_skip(const char *reason);

#endif
