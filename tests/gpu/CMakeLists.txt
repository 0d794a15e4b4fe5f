if(RANDD_HAVE_CUDA)
  add_library(test_driver_prototypes OBJECT driver_prototypes.c)
  target_link_libraries(test_driver_prototypes PRIVATE CUDA::toolkit)

  # pytest runs it, since it needs a GPU.
  add_executable(test-launch test_launch.c ../core/conformance/cases.c)
  target_link_libraries(test-launch PRIVATE randd_unit randd_gpu)
endif()
