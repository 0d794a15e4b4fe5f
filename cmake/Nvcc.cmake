# Finds nvcc, and asks what it can do, before CMake is told of it: enable_language cannot fail softly.

# Sets RESULT to nvcc and its flags, or to nothing. The order is CMake's, and then the usual folders.
function(randd_find_nvcc result)
  set(command ${CMAKE_CUDA_COMPILER})
  if(NOT command AND NOT "$ENV{CUDACXX}" STREQUAL "")
    separate_arguments(command UNIX_COMMAND "$ENV{CUDACXX}")
    if(EXISTS "$ENV{CUDACXX}") # a path with spaces
      set(command "$ENV{CUDACXX}")
    endif()
  elseif(NOT command)
    find_program(randd_nvcc nvcc NO_CACHE PATH_SUFFIXES bin NO_CMAKE_SYSTEM_PATH
                 PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda)
    set(command ${randd_nvcc})
  endif()
  set(${result} "${command}" PARENT_SCOPE)
endfunction()

# Sets RESULT to the reason why nvcc cannot build a program like ours, or else to nothing.
function(randd_try_nvcc result nvcc)
  set(flags "$ENV{CUDAFLAGS}")
  if(DEFINED CMAKE_CUDA_FLAGS)
    set(flags "${CMAKE_CUDA_FLAGS}")
  endif()
  separate_arguments(flags UNIX_COMMAND "${flags}")
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    list(APPEND flags "-ccbin=$ENV{CUDAHOSTCXX}")
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
  endif()

  set(program ${PROJECT_BINARY_DIR}/CMakeFiles/try-nvcc)
  file(WRITE ${program}.cu "#include <curand_kernel.h>\nint main() { return cudaFree(nullptr); }\n")
  execute_process(COMMAND ${nvcc} ${flags} -std=c++17 --fmad=false ${program}.cu -o ${program}
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(${result} "" PARENT_SCOPE)
  if(NOT status EQUAL 0)
    string(SUBSTRING "${output}" 0 2000 output)
    list(JOIN nvcc " " shown)
    string(CONCAT trouble "${shown} does not work here (status: ${status}). CUDACXX can name another "
                          "nvcc, and CUDAHOSTCXX a host compiler that it supports.\n${output}")
    set(${result} "${trouble}" PARENT_SCOPE)
  endif()
endfunction()

# Sets RESULT to machine code for each family from 7.5 up, since an older driver refuses this toolkit's
# PTX, and to the last one's PTX for later families. Code for X.Y also runs on X.Z for Z above Y.
function(randd_list_gpu_families result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listed)
  string(REGEX MATCHALL "[0-9]+" known "${listed}")
  list(SORT known COMPARE NATURAL)
  set(families 75)
  set(last 75)
  foreach(gpu ${known})
    math(EXPR majors_later "${gpu} / 10 - ${last} / 10")
    if(majors_later GREATER 0)
      list(APPEND families ${gpu})
      set(last ${gpu})
    endif()
  endforeach()
  list(TRANSFORM families APPEND -real)
  set(${result} ${families} ${last}-virtual PARENT_SCOPE)
endfunction()
