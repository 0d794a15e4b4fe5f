randd_unit_test(costs randd_workers)
