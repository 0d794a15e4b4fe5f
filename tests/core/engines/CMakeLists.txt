randd_unit_test(engines randd_core)
randd_unit_test(plan randd_core m)
