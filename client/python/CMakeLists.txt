# A wheel carries its own copy of the library, beside the Python files.
install(FILES $<TARGET_FILE:randd_client> DESTINATION randd RENAME librandd.so
        COMPONENT python EXCLUDE_FROM_ALL)
