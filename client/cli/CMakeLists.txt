# Apart from the program, for unit tests and fuzzing.
add_library(randd_cli_files STATIC input.c output.c weights.c $<TARGET_OBJECTS:randd_text>)
target_link_libraries(randd_cli_files PUBLIC randd_core Threads::Threads m)

add_executable(randc catalogue.c deliver.c draw.c format.c main.c options.c parameters.c progress.c
                     selftest.c)
target_link_libraries(randc PRIVATE randd::client randd_cli_files)
