add_library(randd_tenancy STATIC fair_queue.c pool.c tenants.c)
target_link_libraries(randd_tenancy PUBLIC randd_service)
