add_executable(test-cursor-driver cursor_driver.c)
target_link_libraries(test-cursor-driver PRIVATE randd::client)
