add_subdirectory(cuda)
add_subdirectory(curand)

add_library(randd_backend_cpu STATIC cpu.c)
target_link_libraries(randd_backend_cpu PUBLIC randd_core)
