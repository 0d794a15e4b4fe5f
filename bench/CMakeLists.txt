set(RANDD_MKL_ROOT "" CACHE PATH "Where Intel MKL's headers and static libraries are, as a peer")

pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
if(NOT JANSSON_FOUND OR NOT RANDD_DAEMON)
  message(STATUS "Leaving out randd-bench, which needs Jansson and the daemon")
  return()
endif()

find_package(OpenSSL 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS harness/*.c peers/*.c rows/*.c)
add_executable(randd-bench main.c photons/by_cursor.c photons/by_header.c ${sources})
target_link_libraries(randd-bench PRIVATE randd::client randd_gpu_driver randd_proto
                                          PkgConfig::JANSSON OpenSSL::Crypto Threads::Threads m)

if(RANDD_HAVE_CUDA)
  target_sources(randd-bench PRIVATE gpu/arrays.c gpu/curand.c gpu/device.c gpu/hand_off.c
                                     gpu/kernels.c gpu/own_kernels.cu gpu/sum_words.cu)
  target_compile_definitions(randd-bench PRIVATE
    RD_BENCH_CURAND_PATH="${CUDAToolkit_LIBRARY_DIR}/libcurand.so.10")
  target_link_libraries(randd-bench PRIVATE CUDA::cudart_static)
  add_dependencies(randd-bench randd_cuda_module)
else()
  target_sources(randd-bench PRIVATE gpu/absent.c)
endif()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
if(RANDOM123_INCLUDE_DIR)
  target_sources(randd-bench PRIVATE photons/by_random123.c)
  target_include_directories(randd-bench SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
  set_source_files_properties(rows/single.c PROPERTIES COMPILE_DEFINITIONS RD_BENCH_RANDOM123)
endif()

if(RANDD_MKL_ROOT)
  set_source_files_properties(peers/mkl.c PROPERTIES COMPILE_DEFINITIONS RD_BENCH_MKL
                              COMPILE_OPTIONS "-isystem;${RANDD_MKL_ROOT}/include")
  set(mkl ${RANDD_MKL_ROOT}/lib/libmkl)
  target_link_libraries(randd-bench PRIVATE -Wl,--start-group ${mkl}_intel_lp64.a
                        ${mkl}_sequential.a ${mkl}_core.a -Wl,--end-group ${CMAKE_DL_LIBS})
endif()

add_custom_target(randd_bench_scripts
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/python
          ${PROJECT_BINARY_DIR}/share/randd-bench)
if(TARGET randd_python)
  add_dependencies(randd-bench randd_python)
endif()
add_dependencies(randd-bench randd_bench_scripts)
