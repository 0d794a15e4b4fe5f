add_subdirectory(cuda)
add_subdirectory(curand)

# A program adds one implementation of cuda/gpu.h.
add_library(randd_backend STATIC cpu.c crew.c dispatch.c region.c)
target_link_libraries(randd_backend PUBLIC randd_sharing randd_backend_curand)
