pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET GLOBAL libsystemd)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)

add_library(randd_service STATIC http.c liveness.c log.c metrics.c service.c signals.c)
target_link_libraries(randd_service PUBLIC randd_proto Threads::Threads
                      PRIVATE PkgConfig::SYSTEMD PkgConfig::MICROHTTPD)
