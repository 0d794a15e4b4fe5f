add_subdirectory(config)
add_subdirectory(service)
add_subdirectory(tenancy)
add_subdirectory(backend)
add_subdirectory(workers)
add_subdirectory(session)
add_subdirectory(io)

# The daemon with one implementation of backend/cuda/gpu.h.
function(randd_add_daemon name gpu_library)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/daemon/main.c)
  target_link_libraries(${name} PRIVATE randd_io randd_session randd_workers ${gpu_library})
endfunction()

randd_add_daemon(randd randd_backend_cuda)
if(TARGET randd_backend_cuda_faulty)
  randd_add_daemon(randd-faulty randd_backend_cuda_faulty)
endif()
