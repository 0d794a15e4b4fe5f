# Builds core/ and write-values alone, so that a cross compiler needs no other library.
cmake_minimum_required(VERSION 3.22)
project(randd_core_only LANGUAGES C)
get_filename_component(PROJECT_SOURCE_DIR ../../.. ABSOLUTE)

include(${PROJECT_SOURCE_DIR}/cmake/Compiler.cmake)
find_package(Threads REQUIRED)

add_subdirectory(${PROJECT_SOURCE_DIR}/core core)
add_subdirectory(.. compatibility)
