add_executable(write-values write_values.c)
target_link_libraries(write-values PRIVATE randd_core m)
