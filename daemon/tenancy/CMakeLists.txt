add_library(randd_tenancy STATIC budgets.c fair_queue.c loans.c meter.c pool.c tenant.c tenants.c)
target_link_libraries(randd_tenancy PUBLIC randd_config)
