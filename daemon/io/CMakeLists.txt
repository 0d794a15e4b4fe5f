pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
find_package(OpenSSL 3 REQUIRED)

add_library(randd_io STATIC acceptor.c buffers.c busy_poll.c channel.c connection.c listener.c
                            loop.c server.c tls.c users.c)
target_link_libraries(randd_io PUBLIC randd_session randd_config PkgConfig::UV OpenSSL::SSL
                      PRIVATE PkgConfig::SYSTEMD)
