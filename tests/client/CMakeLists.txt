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

add_library(test_mock_driver SHARED mock_driver.c)
set_target_properties(test_mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mock-driver)

if(RANDD_HAVE_CUDA)
  add_library(test_driver_prototypes OBJECT driver_prototypes.c)
  target_link_libraries(test_driver_prototypes PRIVATE CUDA::toolkit)
endif()
