pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

randd_unit_test(count_laws randd_core randd_exact_math PkgConfig::MPFR)
randd_unit_test(count_tables randd_core m)

randd_unit_test(extreme_words randd_core m)
randd_wrap_distributions(sampler_counts tests/unit/counts/sampler_count.h c)
target_sources(test-extreme-words PRIVATE ${sampler_counts})
