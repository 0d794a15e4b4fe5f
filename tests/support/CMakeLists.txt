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
