pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit GLOBAL)

add_library(randd_unit STATIC unit.c)
target_link_libraries(randd_unit PUBLIC PkgConfig::CUNIT)

# What the Python tests need to know of a build, in share/ so that it travels with bin/ and lib/.
set(share ${PROJECT_BINARY_DIR}/share)
file(CONFIGURE OUTPUT ${share}/build.json
     CONTENT "{\"cuda\": \"${RANDD_HAVE_CUDA}\", \"sanitizers\": \"${RANDD_SANITIZE}\"}\n")

add_custom_command(
  OUTPUT ${share}/randd.desc
  COMMAND ${PROTOC} --descriptor_set_out=${share}/randd.desc -I${PROJECT_SOURCE_DIR}/proto
          randd.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/randd.proto)
add_custom_target(schema ALL DEPENDS ${share}/randd.desc)

if(RANDD_DAEMON)
  add_library(randd_fake_gpu OBJECT fake_gpu.c)
  target_link_libraries(randd_fake_gpu PUBLIC randd_core Threads::Threads)
  randd_add_daemon(randd-fake-gpu randd_fake_gpu)

  add_library(randd_session_rig STATIC session/check.c session/rig.c)
  target_link_libraries(randd_session_rig PUBLIC randd_session PRIVATE randd_fake_gpu)
endif()

add_library(test_mock_driver SHARED mock_driver.c)
set_target_properties(test_mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mock-driver)
