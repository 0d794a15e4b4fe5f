add_library(randd_fuzz_replay STATIC replay.c)

# Instrumenting the vector kernels takes minutes, so tests/fuzz/run uses the portable ones.
if(RANDD_FUZZ AND TARGET randd_core_avx2)
  target_compile_options(randd_core_avx2 PRIVATE -fno-sanitize=all)
  target_compile_options(randd_core_avx512 PRIVATE -fno-sanitize=all)
endif()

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
  randd_fuzz_target(session randd_session_rig)
endif()
randd_fuzz_target(weights randd_cli_files)
randd_fuzz_target(replies randd_client_internals)
