add_library(randd_fuzz_replay STATIC replay.c)
add_custom_target(fuzzers)

# Builds fuzz_NAME.c with these libraries as bin/fuzz-NAME, and a test that replays corpus/NAME.
# With RANDD_FUZZ the program is a libFuzzer; without, it only runs the files that it is given.
function(randd_fuzz_target name)
  string(REPLACE "_" "-" program fuzz-${name})
  add_executable(${program} fuzz_${name}.c)
  target_link_libraries(${program} PRIVATE ${ARGN})
  if(RANDD_FUZZ)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${program} PRIVATE randd_fuzz_replay)
  endif()
  add_dependencies(fuzzers ${program})

  file(GLOB corpus CONFIGURE_DEPENDS corpus/${name}/*)
  if(NOT corpus)
    message(FATAL_ERROR "tests/fuzz/corpus/${name} has no files")
  endif()
  add_test(NAME fuzz_${name} COMMAND ${program} ${corpus})
  set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 600)
endfunction()

randd_fuzz_target(checkpoint randd_client_internals)
randd_fuzz_target(receipt randd_client_internals)
if(RANDD_DAEMON)
  randd_fuzz_target(config randd_config)
endif()
