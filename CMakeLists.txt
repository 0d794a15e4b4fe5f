cmake_minimum_required(VERSION 3.22)

file(STRINGS include/randd.h version_line REGEX "define RANDD_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(randd VERSION ${version} LANGUAGES C
        DESCRIPTION "Reproducible random streams, served from a GPU")

set(RANDD_CUDA AUTO CACHE STRING "Build the GPU back end: AUTO, ON or OFF")
set(RANDD_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
option(RANDD_DAEMON "Build the daemon" ON)
option(RANDD_TESTS "Build the tests and the benchmark" ON)
option(RANDD_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(client)
if(RANDD_DAEMON)
  add_subdirectory(daemon)
endif()
if(RANDD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
