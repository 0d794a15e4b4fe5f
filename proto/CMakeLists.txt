randd_limit_stack_frames()

pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC protoc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/randd.pb-c.c ${CMAKE_CURRENT_BINARY_DIR}/randd.pb-c.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC} --c_out=${CMAKE_CURRENT_BINARY_DIR} -I${CMAKE_CURRENT_SOURCE_DIR} randd.proto
  DEPENDS randd.proto)

add_library(randd_proto STATIC ${generated} address.c arena.c buffer.c describe.c features.c
                               frame.c slices.c)
target_include_directories(randd_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(randd_proto PUBLIC randd_core PkgConfig::PROTOBUF_C)
