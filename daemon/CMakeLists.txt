add_subdirectory(backend/cuda)
add_subdirectory(backend/curand)
