# Builds SOURCE as bin/example-NAME, with these further libraries.
function(randd_example source)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE "_" "-" program example-${name})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE randd::client ${ARGN})
endfunction()

randd_example(first.c)
randd_example(four_arrays.c)
randd_example(isotropic_paths.c)
randd_example(read_blocks.c)

pkg_check_modules(EXAMPLE_UV IMPORTED_TARGET libuv)
if(EXAMPLE_UV_FOUND)
  randd_example(event_loop.c PkgConfig::EXAMPLE_UV)
endif()

# This one needs the header alone.
add_executable(example-photon-slab photon_slab.c)
target_link_libraries(example-photon-slab PRIVATE randd::sample)
find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  target_link_libraries(example-photon-slab PRIVATE OpenMP::OpenMP_C)
endif()

if(RANDD_HAVE_CUDA)
  randd_example(gpu_counts.cu)
  add_dependencies(example-gpu-counts randd_cuda_module)
  randd_example(gpu_pi.cu)
  configure_file(photon_slab.c photon_slab.cu COPYONLY)
  add_executable(example-photon-slab-cuda ${CMAKE_CURRENT_BINARY_DIR}/photon_slab.cu)
  target_link_libraries(example-photon-slab-cuda PRIVATE randd::sample)
endif()
