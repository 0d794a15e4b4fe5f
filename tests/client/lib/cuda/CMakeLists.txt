# The test links the mock, so that is what a dlopen of the driver's name finds.
add_library(test_two_gpus SHARED two_gpus.c)
set_target_properties(test_two_gpus PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/two-gpus)
randd_unit_test(cuda_caller test_two_gpus randd_client_internals)

if(RANDD_HAVE_CUDA)
  randd_unit_test(cuda_refusals test_two_gpus randd::client)
  # pytest runs these, since they need a GPU.
  foreach(name checks streams)
    add_executable(test-cuda-${name} test_cuda_${name}.c fills.c)
    target_link_libraries(test-cuda-${name} PRIVATE randd_unit randd::client CUDA::cudart_static
                                                    Threads::Threads)
  endforeach()
  target_sources(test-cuda-streams PRIVATE trap.cu)
  foreach(name checks refusals streams)
    add_dependencies(test-cuda-${name} randd_cuda_module)
  endforeach()
endif()
