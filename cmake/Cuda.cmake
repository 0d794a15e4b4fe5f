# Sets RANDD_HAVE_CUDA, and with it enables the CUDA language and the CUDA:: targets.

include(${CMAKE_CURRENT_LIST_DIR}/Nvcc.cmake)

set(RANDD_HAVE_CUDA OFF)
if(NOT RANDD_CUDA)
  message(STATUS "Building without CUDA, for the CPU only")
  return()
endif()

# A later run keeps the first one's choice, as CMake does, whatever its environment.
set(nvcc "${RANDD_WORKING_NVCC}")
if(NOT nvcc)
  randd_find_nvcc(nvcc)
  set(trouble "no nvcc was found")
  set(level STATUS)
  if(nvcc)
    randd_try_nvcc(trouble "${nvcc}")
    set(level WARNING)
  endif()
  if(trouble AND RANDD_CUDA STREQUAL "AUTO")
    message(${level} "Building without CUDA, for the CPU only: ${trouble}")
    return()
  elseif(trouble)
    message(FATAL_ERROR "RANDD_CUDA is ${RANDD_CUDA}, but ${trouble}")
  endif()
  if(NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
    set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
  endif()
endif()

set(RANDD_HAVE_CUDA ON)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  randd_list_gpu_families(CMAKE_CUDA_ARCHITECTURES "${nvcc}")
endif()
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
set(RANDD_WORKING_NVCC "${nvcc}" CACHE INTERNAL "")

# Otherwise another toolkit on the prefix path would supply the libraries.
list(PREPEND CMAKE_PREFIX_PATH "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}")
find_package(CUDAToolkit REQUIRED)
list(POP_FRONT CMAKE_PREFIX_PATH)

# The machine code of all the families then takes a fifth of the space.
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
if(RANDD_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
