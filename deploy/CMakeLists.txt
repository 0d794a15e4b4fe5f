# Installs the daemon, and describes the packages randd, librandd1 and librandd-dev.

randd_set_runpath(randd)
install(TARGETS randd COMPONENT daemon)
configure_file(randd-job ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/randd-job COPYONLY)
install(PROGRAMS randd-job TYPE BIN COMPONENT daemon)
install(FILES ../systemd/randd.service ../systemd/randd.socket DESTINATION lib/systemd/system
        COMPONENT daemon)
install(FILES ../docs/operations.md ../docs/tenants.md ../docs/clusters.md haproxy.cfg
              prometheus/alerts.yml randd.conf ../core/engines/sobol-directions.LICENSE
        TYPE DOC COMPONENT daemon)
# Outside the prefix, so a plain install leaves it out.
install(FILES randd.conf DESTINATION /etc/randd COMPONENT settings EXCLUDE_FROM_ALL)

set(components daemon library development)
set(packages randd librandd1 librandd-dev)
foreach(component package IN ZIP_LISTS components packages)
  string(TOUPPER ${component} name)
  set(CPACK_DEBIAN_${name}_PACKAGE_NAME ${package})
  set(CPACK_COMPONENT_${name}_GROUP ${component})
  install(FILES ../LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${package} RENAME copyright
          COMPONENT ${component})
endforeach()
set(CPACK_COMPONENT_SETTINGS_GROUP daemon)
set(CPACK_COMPONENTS_ALL ${components} settings)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_PACKAGE_CONTACT "The randd authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(library "librandd1 (= ${PROJECT_VERSION})")
file(GLOB control_files debian/*)
set(CPACK_DEBIAN_DAEMON_DESCRIPTION "The daemon, its systemd units, and the randc command.")
set(CPACK_DEBIAN_DAEMON_PACKAGE_SECTION science)
set(CPACK_DEBIAN_DAEMON_PACKAGE_DEPENDS "${library}, init-system-helpers, procps")
set(CPACK_DEBIAN_DAEMON_PACKAGE_CONTROL_EXTRA ${control_files})
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The client library. It needs CUDA's driver only for GPU memory.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The client's and the samplers' headers, the static library and build files.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${library}, libprotobuf-c-dev, libssl-dev")

include(CPack)
