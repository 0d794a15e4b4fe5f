#include "tests/support/unit.h"

#include <CUnit/Basic.h>
#include <stdio.h>

int unit_run(const char *suite, const CU_TestInfo *tests)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_pSuite added = CU_add_suite(suite, NULL, NULL);
    for (; tests->pName; tests++)
        if (!CU_add_test(added, tests->pName, tests->pTestFunc))
            return 1;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    /* CUnit's own result is success even when assertions fail. */
    int failed = CU_basic_run_tests() != CUE_SUCCESS || CU_get_number_of_failure_records() != 0 ||
                 CU_get_number_of_asserts() == 0;
    CU_cleanup_registry();
    return failed;
}

int unit_skip(const char *reason)
{
    printf("SKIPPED: %s\n", reason);
    return 77;
}
