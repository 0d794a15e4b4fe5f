add_library(randd_backend_curand STATIC
            api.c backend.c cache.c fill.c generator.c platform_cpu.c)
target_link_libraries(randd_backend_curand PUBLIC randd_tenancy ${CMAKE_DL_LIBS})
set_source_files_properties(api.c PROPERTIES COMPILE_DEFINITIONS
                            RD_TOOLKIT_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")

if(RANDD_HAVE_CUDA)
  target_sources(randd_backend_curand PRIVATE platform_gpu.cu)
  target_compile_definitions(randd_backend_curand PRIVATE RD_HAVE_CUDA)
  target_link_libraries(randd_backend_curand PUBLIC randd_cuda_wait)
endif()
