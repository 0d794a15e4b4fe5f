add_library(randd_workers STATIC costs.c dispatch.c probe.c region.c split.c staging.c worker_pool.c)
target_link_libraries(randd_workers PUBLIC randd_tenancy randd_backend_cpu randd_backend_curand)
