# Installs librandd (component library), and all that builds against it (component development).

include(CMakePackageConfigHelpers)

# For <randd/sample.h>, which a user of the library may include too.
target_link_libraries(randd_client INTERFACE m)
# Plain names, so that a user of the shared library needs none of their development files.
set(static_flags -lprotobuf-c -lssl -lcrypto -lpthread -ldl -lm)
target_link_libraries(randd_client_static INTERFACE "$<INSTALL_INTERFACE:${static_flags}>")

set_target_properties(randd_client PROPERTIES EXPORT_NAME client)
set_target_properties(randd_client_static PROPERTIES EXPORT_NAME client_static)
set_target_properties(randd_sample PROPERTIES EXPORT_NAME sample)
# It looks beside itself for librandd-cuda.
randd_set_runpath(randd_client $ORIGIN)
install(TARGETS randd_client randd_client_static randd_sample EXPORT randd
        LIBRARY COMPONENT library NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT development)
install(FILES ${PROJECT_SOURCE_DIR}/proto/randd.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/randd
        COMPONENT development)
# Both libraries hold Joe and Kuo's direction numbers, whose licence must go with them.
set(licence ${PROJECT_SOURCE_DIR}/core/engines/sobol-directions.LICENSE)
set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc)
install(FILES ${licence} DESTINATION ${docs}/librandd1 COMPONENT library)
install(FILES ${licence} DESTINATION ${docs}/librandd-dev COMPONENT development)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/randd)
install(EXPORT randd NAMESPACE randd:: FILE randdConfig.cmake DESTINATION ${package}
        COMPONENT development)
write_basic_package_version_file(randdConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/randdConfigVersion.cmake DESTINATION ${package}
        COMPONENT development)

# Relative to the file, so that it holds under `cmake --install --prefix` and after a move.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_flags " " private_libraries)
configure_file(install/randd.pc.in randd.pc @ONLY)
configure_file(install/randd-sample.pc.in randd-sample.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/randd.pc ${CMAKE_CURRENT_BINARY_DIR}/randd-sample.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

# Every other name in a page's NAME section gets a page that refers to it.
set(man3 ${CMAKE_INSTALL_MANDIR}/man3)
file(GLOB pages CONFIGURE_DEPENDS man/*.3)
install(FILES ${pages} DESTINATION ${man3} COMPONENT development)
foreach(page ${pages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  get_filename_component(title ${page} NAME_WE)
  file(READ ${page} text)
  string(REGEX MATCH "\\.SH NAME\n[^\\\\]*" section "${text}")
  string(REGEX MATCHALL "randd_[a-z0-9_]+" names "${section}")
  list(REMOVE_ITEM names ${title})
  foreach(name ${names})
    set(alias ${CMAKE_CURRENT_BINARY_DIR}/man/${name}.3)
    file(CONFIGURE OUTPUT ${alias} CONTENT ".so man3/${title}.3\n")
    install(FILES ${alias} DESTINATION ${man3} COMPONENT development)
  endforeach()
endforeach()
