add_subdirectory(config)
add_subdirectory(service)
add_subdirectory(backend/cuda)
add_subdirectory(backend/curand)
