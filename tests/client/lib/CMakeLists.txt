randd_unit_test(client_calls randd_client_internals)
randd_unit_test(failover randd_client_internals)
randd_unit_test(stripes randd_client_internals)
add_subdirectory(cuda)
add_subdirectory(cursor)

if(RANDD_SANITIZE)
  add_compile_definitions(RD_SANITIZED)
endif()

add_executable(test-client-probe probe/main.c probe/commands.c probe/words.c probe/calls.c
                                 probe/download.c)
target_link_libraries(test-client-probe PRIVATE randd::client_static Threads::Threads
                                                ${CMAKE_DL_LIBS})
foreach(call malloc calloc aligned_alloc realloc strdup free send recv recvmsg poll)
  target_link_options(test-client-probe PRIVATE LINKER:--wrap=${call})
endforeach()

add_executable(test-cursor-calls cursor_calls.c)
target_link_libraries(test-cursor-calls PRIVATE randd::client Threads::Threads)
