# Sets RANDD_HAVE_CUDA, and with it enables the CUDA language and the CUDA:: targets.

set(RANDD_HAVE_CUDA OFF)
if(RANDD_CUDA STREQUAL "AUTO")
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER AND RANDD_DAEMON)
    set(RANDD_HAVE_CUDA ON)
  endif()
elseif(RANDD_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin
               REQUIRED)
  set(RANDD_HAVE_CUDA ON)
endif()

if(NOT RANDD_HAVE_CUDA)
  message(STATUS "Building without CUDA: the daemon will run on the CPU only")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # The driver compiles the PTX for any other GPU. nvcc knows sm_90 from 11.8.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE known)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real)
  if(known MATCHES "compute_90")
    list(APPEND CMAKE_CUDA_ARCHITECTURES 90-real)
  endif()
endif()
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# Contraction would make the GPU's bits differ from the CPU's.
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
if(RANDD_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
