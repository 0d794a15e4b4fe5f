if(NOT RANDD_HAVE_CUDA)
  add_library(randd_backend_cuda STATIC absent.c)
  target_link_libraries(randd_backend_cuda PUBLIC randd_core)
  return()
endif()

add_library(randd_cuda_wait STATIC wait.c)
target_link_libraries(randd_cuda_wait PUBLIC CUDA::cudart_static)

randd_wrap_distributions(kernel_sources daemon/backend/cuda/instantiate.cuh cu)
add_library(randd_cuda_kernels STATIC ${kernel_sources} helpers.cu devices.c launch.c share.c)
target_link_libraries(randd_cuda_kernels PUBLIC randd_core randd_cuda_wait ${CMAKE_DL_LIBS})

add_library(randd_backend_cuda STATIC backend.c)
target_link_libraries(randd_backend_cuda PUBLIC randd_cuda_kernels)

if(RANDD_TESTS)
  # A test reads the PTX for instructions that are not correctly rounded.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ptx)
  target_compile_options(randd_cuda_kernels PRIVATE
                         $<$<COMPILE_LANGUAGE:CUDA>:--keep --keep-dir=${CMAKE_CURRENT_BINARY_DIR}/ptx>)

  add_library(randd_backend_cuda_faulty STATIC backend.c fault.cu)
  target_compile_definitions(randd_backend_cuda_faulty PRIVATE RD_INJECT_FAULTS)
  target_link_libraries(randd_backend_cuda_faulty PUBLIC randd_cuda_kernels)
endif()
