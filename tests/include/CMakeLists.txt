# One file with every header, which also shows that their names do not clash.
randd_wrap_distributions(parts callers tests/include/caller.h h)
list(TRANSFORM parts REPLACE ".+" "#include \"\\0\"\n")
list(JOIN parts "" all)
string(APPEND all "#include \"tests/include/all_callers.h\"\n")
file(CONFIGURE OUTPUT on_host.c CONTENT "@all@")
file(CONFIGURE OUTPUT on_device.cu CONTENT "@all@")

randd_unit_test(headers randd_core randd_exact_math)
target_sources(test-headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/on_host.c ../core/conformance/cases.c)

if(RANDD_HAVE_CUDA)
  add_library(test_headers_on_device STATIC ${CMAKE_CURRENT_BINARY_DIR}/on_device.cu)
  # The driver compiles it for the GPU at hand, which spares the build a copy for each family.
  set_target_properties(test_headers_on_device PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  target_link_libraries(test-headers PRIVATE test_headers_on_device randd_gpu)
  target_compile_definitions(test-headers PRIVATE RD_HAVE_CUDA)
endif()
