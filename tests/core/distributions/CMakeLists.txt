randd_unit_test(count_laws randd_core randd_exact_math PkgConfig::MPFR)
randd_unit_test(count_search randd_core m)
randd_unit_test(count_tables randd_core m)
randd_unit_test(hypergeometric randd_core randd_exact_math PkgConfig::MPFR)
randd_unit_test(real_edges randd_core m)

randd_unit_test(extreme_words conformance_cases)
