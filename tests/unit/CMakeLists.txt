pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

add_library(randd_unit STATIC unit.c)
target_link_libraries(randd_unit PUBLIC PkgConfig::CUNIT)

# Builds test_NAME.c, in the calling folder, as bin/test-NAME with these libraries.
function(randd_unit_test name)
  string(REPLACE "_" "-" program test-${name})
  add_executable(${program} test_${name}.c)
  target_link_libraries(${program} PRIVATE randd_unit ${ARGN})
  add_test(NAME ${name} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
