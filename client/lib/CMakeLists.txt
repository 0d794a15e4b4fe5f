randd_limit_stack_frames()

find_package(OpenSSL 3 REQUIRED)

# The library with its internal names showing, for the two below and for unit tests.
add_library(randd_client_internals STATIC
  api.c cuda_calls.c reactor.c transfer.c split.c route.c stripes.c failover.c
  sources/check.c sources/cpu.c sources/cuda.c sources/daemon.c sources/job.c sources/poller.c
  sources/pool.c sources/server_connection.c sources/servers.c sources/source.c sources/worker.c
  sinks/copy.c sinks/description.c sinks/question.c sinks/reader.c sinks/report.c sinks/sink.c
  common/fork.c common/gate.c common/sized.c common/stream_name.c common/values.c
  gpu/array.c gpu/caller.c
  wire/channel.c wire/connection.c wire/mapping.c wire/piece.c wire/query.c wire/replies.c
  wire/socket.c wire/tls.c)
set(system_libraries PkgConfig::PROTOBUF_C OpenSSL::SSL OpenSSL::Crypto Threads::Threads
                     ${CMAKE_DL_LIBS} m)
target_link_libraries(randd_client_internals PUBLIC randd_gpu_driver randd_proto ${system_libraries})
add_subdirectory(cursor)

set(symbol_list ${CMAKE_CURRENT_SOURCE_DIR}/exported-symbols.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${symbol_list})
file(STRINGS ${symbol_list} symbols)
set(version_script ${CMAKE_CURRENT_BINARY_DIR}/librandd.map)
file(CONFIGURE OUTPUT ${version_script} CONTENT "RANDD_1 { global: ${symbols}; local: *; };\n")

# One object in which only the listed symbols are global, so that not even the static library can
# clash with a program's names.
set(object ${CMAKE_CURRENT_BINARY_DIR}/randd.o)
# A section group that a program shares would take its localised symbols away with it. Not every linker
# can dissolve groups, but a plain build has none.
execute_process(COMMAND ${CMAKE_LINKER} --help OUTPUT_VARIABLE linker_options)
string(REGEX MATCH "--force-group-allocation" dissolve_groups "${linker_options}")
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CMAKE_LINKER} -r ${dissolve_groups} -o ${object}
          --whole-archive $<TARGET_FILE:randd_client_internals> --no-whole-archive
          $<TARGET_FILE:randd_gpu_driver> $<TARGET_FILE:randd_proto> $<TARGET_FILE:randd_core>
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbols=${symbol_list} ${object}
  DEPENDS randd_client_internals randd_gpu_driver randd_proto randd_core ${symbol_list}
  VERBATIM)
add_custom_target(randd_client_object DEPENDS ${object})

add_library(randd_client SHARED ${object})
add_library(randd_client_static STATIC ${object})
foreach(library randd_client randd_client_static)
  add_dependencies(${library} randd_client_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME randd LINKER_LANGUAGE C)
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${system_libraries}>")
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
set_target_properties(randd_client PROPERTIES VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH}
                      SOVERSION 1 LINK_DEPENDS ${version_script})
target_link_options(randd_client PRIVATE LINKER:--version-script=${version_script})
add_library(randd::client ALIAS randd_client)
add_library(randd::client_static ALIAS randd_client_static)

if(RANDD_HAVE_CUDA)
  add_subdirectory(cuda_module)
endif()

# <randd/sample.h>, which needs nothing of librandd.
add_library(randd_sample INTERFACE)
target_include_directories(randd_sample INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(randd_sample INTERFACE m)
add_library(randd::sample ALIAS randd_sample)

include(install/Install.cmake)
