add_subdirectory(config)
add_subdirectory(service)
add_subdirectory(session)
add_subdirectory(workers)
