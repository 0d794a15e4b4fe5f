add_library(randd_sharing STATIC pool.c tenants.c turns.c)
target_link_libraries(randd_sharing PUBLIC randd_service)
