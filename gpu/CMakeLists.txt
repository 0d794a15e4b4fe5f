randd_limit_stack_frames()

# Needs no CUDA to build or to load.
add_library(randd_gpu_driver STATIC driver.c)
target_link_libraries(randd_gpu_driver PUBLIC randd_core ${CMAKE_DL_LIBS})

if(NOT RANDD_HAVE_CUDA)
  return()
endif()

randd_wrap_distributions(kernel_sources distributions gpu/instantiate.cuh cu)
add_library(randd_gpu STATIC ${kernel_sources} bridge.cu helpers.cu permutation.cu sobol.cu
            verdict.cu weighted_sample.cu joint.c jumps.c launch.c launcher.c needs.c tiling.c)
target_link_libraries(randd_gpu PUBLIC randd_core CUDA::cudart_static PRIVATE randd_exact_math)

if(RANDD_TESTS)
  # A test reads the PTX for instructions that are not correctly rounded.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ptx)
  target_compile_options(randd_gpu PRIVATE
                         $<$<COMPILE_LANGUAGE:CUDA>:--keep --keep-dir=${CMAKE_CURRENT_BINARY_DIR}/ptx>)
endif()
