# Apart from the program, for unit tests and fuzzing.
add_library(randd_cli_files STATIC array.c box.c heading.c input.c list.c npy.c output.c shape.c
                                   table/cells.c table/columns.c table/header.c table/lines.c
                                   table/table.c table/totals.c words.c
                                   $<TARGET_OBJECTS:randd_text>)
target_link_libraries(randd_cli_files PUBLIC randd_core Threads::Threads m)

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(randc arrangement.c catalogue.c deliver.c draw.c format.c interleave.c main.c
                     options.c parameters.c per_value.c progress.c replay.c report_json.c
                     report_text.c selftest.c tenants.c)
target_link_libraries(randc PRIVATE randd::client randd_cli_files PkgConfig::JANSSON)

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
randd_set_runpath(randc $ORIGIN/${to_libraries} $ORIGIN/../lib)
install(TARGETS randc COMPONENT daemon)
install(FILES man/randc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT daemon)
if(RANDD_DAEMON)
  install(FILES man/randd.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8 COMPONENT daemon)
endif()
