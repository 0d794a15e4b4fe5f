if(NOT RANDD_HAVE_CUDA)
  add_library(randd_backend_cuda STATIC absent.c)
  target_link_libraries(randd_backend_cuda PUBLIC randd_core)
  return()
endif()

add_library(randd_cuda_wait STATIC wait.c)
target_link_libraries(randd_cuda_wait PUBLIC CUDA::cudart_static)

add_library(randd_cuda_devices STATIC devices.c share.c)
target_link_libraries(randd_cuda_devices PUBLIC randd_gpu randd_gpu_driver randd_cuda_wait)

add_library(randd_backend_cuda STATIC backend.c)
target_link_libraries(randd_backend_cuda PUBLIC randd_cuda_devices)

if(RANDD_TESTS)
  add_library(randd_backend_cuda_faulty STATIC backend.c fault.cu)
  target_compile_definitions(randd_backend_cuda_faulty PRIVATE RD_INJECT_FAULTS)
  target_link_libraries(randd_backend_cuda_faulty PUBLIC randd_cuda_devices)
endif()
