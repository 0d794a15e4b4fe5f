randd_unit_test(engines randd_core)
