if(RANDD_HAVE_CUDA)
  add_library(test_driver_prototypes OBJECT driver_prototypes.c)
  target_link_libraries(test_driver_prototypes PRIVATE CUDA::toolkit)
endif()
