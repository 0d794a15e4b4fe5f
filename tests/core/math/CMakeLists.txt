pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

randd_unit_test(math PkgConfig::MPFR m)
target_compile_options(test-math PRIVATE -ffp-contract=off)

randd_unit_test(real_edges randd_core m)
