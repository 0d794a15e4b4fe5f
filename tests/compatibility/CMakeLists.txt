add_executable(write-values write_values.c request_line.c)
target_link_libraries(write-values PRIVATE randd_core m)

if(TARGET randd::client)
  add_executable(replay-calls replay/cursors.c replay/edges.c replay/main.c request_line.c)
  target_link_libraries(replay-calls PRIVATE randd::client)
endif()
