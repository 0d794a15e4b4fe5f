add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(bench)
add_subdirectory(conformance)
