pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

randd_unit_test(curand_history randd_core m)
randd_unit_test(plan randd_core m)
randd_unit_test(plan_forms randd_core randd::client m)

add_subdirectory(conformance)
add_subdirectory(distributions)
add_subdirectory(engines)
add_subdirectory(math)
