# A wheel carries its own copy of the library and the headers, beside the Python files.
install(FILES $<TARGET_FILE:randd_client> DESTINATION randd RENAME librandd.so
        COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION randd COMPONENT python EXCLUDE_FROM_ALL)
