# Flags and output folders for every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# bin/ and lib/ work wherever they are copied together.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
add_compile_definitions(_GNU_SOURCE)

set(c_flags -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
            -fno-semantic-interposition)
if(RANDD_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(RANDD_SANITIZE)
  list(APPEND c_flags -fsanitize=${RANDD_SANITIZE} -fno-sanitize-recover=all -g1
              -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RANDD_SANITIZE})
endif()
if(RANDD_FUZZ)
  list(APPEND c_flags -fsanitize=fuzzer-no-link)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")

# For folders whose code is in librandd, which must run on a stack of 64 KiB. The largest frame is
# that of rd_generate, except in a sanitized or unoptimised build.
function(randd_limit_stack_frames)
  if(NOT RANDD_SANITIZE AND CMAKE_BUILD_TYPE MATCHES "Rel")
    add_compile_options(-Wframe-larger-than=18432 -Walloca)
  endif()
endfunction()

# For a target that is installed. CMake would pad its RUNPATH with empty entries, to have room to
# rewrite it then, and the loader takes those for the working folder. So it gets its final one at once:
# these folders, and those of any libraries that are not the system's.
function(randd_set_runpath target)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
