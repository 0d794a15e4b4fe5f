add_library(randd_cursor_checks STATIC checks.c)
target_link_libraries(randd_cursor_checks PUBLIC randd_client_internals randd_unit)

foreach(name cursor cursor_arrays cursor_curand cursor_next cursor_moves cursor_memory
             cursor_permutations cursor_sobol checkpoint receipt receipt_arrays stored_formats)
  randd_unit_test(${name} randd_cursor_checks)
endforeach()
target_link_options(test-cursor-memory PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strndup)
