add_library(conformance_cases STATIC cases.c forms.c narrowing.c permutation.c reference.c)
target_link_libraries(conformance_cases PUBLIC randd_core randd::client m)

if(RANDD_HAVE_CUDA)
  target_sources(conformance_cases PRIVATE in_place.c)
  target_link_libraries(conformance_cases PRIVATE CUDA::cudart_static)
  add_dependencies(conformance_cases randd_cuda_module)
else()
  target_sources(conformance_cases PRIVATE in_place_absent.c)
endif()

randd_unit_test(extreme_elements conformance_cases)

add_executable(test-conformance test_conformance.c edges.c joint_edges.c subject.c)
target_link_libraries(test-conformance PRIVATE conformance_cases randd_unit randd_backend_cuda)
if(RANDD_HAVE_CUDA)
  target_compile_definitions(test-conformance PRIVATE RD_HAVE_CUDA)
endif()

# test_conformance.py runs it against daemons, and with each form of request.
foreach(subject portable avx2 avx512 local gpu)
  add_test(NAME conformance-${subject} COMMAND test-conformance ${subject})
  set_tests_properties(conformance-${subject} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
