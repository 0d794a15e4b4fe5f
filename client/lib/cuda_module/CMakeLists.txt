# librandd-cuda.so.1, which librandd loads by that name. Nothing links against it.
add_library(randd_cuda_module MODULE checks.c context.c memory.c module.c places.c ../gpu/caller.c)
target_link_libraries(randd_cuda_module PRIVATE randd_gpu randd_gpu_driver Threads::Threads)

set(version_script ${CMAKE_CURRENT_BINARY_DIR}/librandd-cuda.map)
file(CONFIGURE OUTPUT ${version_script} CONTENT "{ global: rd_cuda_module_entry; local: *; };\n")
target_link_options(randd_cuda_module PRIVATE LINKER:--version-script=${version_script})
set_target_properties(randd_cuda_module PROPERTIES OUTPUT_NAME randd-cuda SUFFIX .so.1
                      LINK_DEPENDS ${version_script})
randd_set_runpath(randd_cuda_module)
install(TARGETS randd_cuda_module LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library)
