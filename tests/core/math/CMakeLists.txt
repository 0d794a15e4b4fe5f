randd_unit_test(math PkgConfig::MPFR m)
target_compile_options(test-math PRIVATE -ffp-contract=off)
