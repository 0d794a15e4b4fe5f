randd_limit_stack_frames()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS catalogue.def)

# Sets RESULT to one generated source per distribution: its header, and then WRAPPER. Separate
# objects build in parallel, and a change to one distribution rebuilds no other.
function(randd_wrap_distributions result folder wrapper extension)
  file(STRINGS ${PROJECT_SOURCE_DIR}/core/catalogue.def lines REGEX "^RD_DISTRIBUTION")
  set(sources)
  foreach(line ${lines})
    if(NOT line MATCHES "^RD_DISTRIBUTION\\(([a-z0-9_]+), (DIRECT|REJECTING|VECTOR|JOINT)\\)$")
      message(FATAL_ERROR "catalogue.def: not a name and a kind: ${line}")
    endif()
    if(CMAKE_MATCH_2 STREQUAL JOINT AND NOT folder STREQUAL entries)
      continue()
    endif()
    set(name ${CMAKE_MATCH_1})
    string(COMPARE NOTEQUAL ${CMAKE_MATCH_2} DIRECT can_reject)
    string(COMPARE EQUAL ${CMAKE_MATCH_2} VECTOR has_vectors)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name}.${extension})
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#define RD_DESCRIPTIONS
#include <randd/sample/distributions/@name@.h>
#define RD_NAME rd_@name@
#define RD_CAN_REJECT @can_reject@
#define RD_HAS_VECTORS @has_vectors@
#include "@wrapper@"
]])
    list(APPEND sources ${source})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# With contraction off, the samplers need no guard against it, and can vectorise. The last two flags
# for C also help that, and change no bits.
add_library(randd_exact_math INTERFACE)
target_compile_definitions(randd_exact_math INTERFACE RD_EXACT_FLAGS)
target_compile_options(randd_exact_math INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:-fno-fast-math;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
target_link_libraries(randd_exact_math INTERFACE m)

randd_wrap_distributions(entry_sources entries core/entry.h c)
add_library(randd_core STATIC
  arguments.c catalogue.c curand_entries.c curand_history.c engine.c error.c layout.c names.c
  plan.c sobol_entries.c text.c
  engines/mrg32k3a.c engines/sobol.c engines/xorwow.c
  cpu/generate.c cpu/isa.c cpu/joint.c cpu/per_value.c cpu/tile.c cpu/trim.c cpu/words.c
  ${entry_sources})
target_link_libraries(randd_core PRIVATE randd_exact_math Threads::Threads)

randd_wrap_distributions(distribution_sources distributions core/cpu/loops.h c)

function(randd_add_isa isa)
  add_library(randd_core_${isa} OBJECT cpu/philox_${isa}.c cpu/steps.c cpu/bridge.c cpu/permutation.c
              cpu/sobol.c cpu/weighted_sample.c ${distribution_sources})
  target_compile_definitions(randd_core_${isa} PRIVATE RD_ISA=${isa})
  target_compile_options(randd_core_${isa} PRIVATE ${ARGN})
  target_link_libraries(randd_core_${isa} PRIVATE randd_exact_math)
  target_sources(randd_core PRIVATE $<TARGET_OBJECTS:randd_core_${isa}>)
endfunction()

randd_add_isa(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Otherwise gcc leaves each long chain of dependent operations in one piece, up to 40% slower.
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT RANDD_SANITIZE)
    set(tuning -fschedule-insns -fsched-pressure)
    # And it would keep the sums of a vector's fold in memory, at half the speed.
    list(APPEND tuning -fno-loop-unroll-and-jam)
  endif()
  randd_add_isa(avx2 -mavx2 -mfma ${tuning})
  randd_add_isa(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mprefer-vector-width=512
                ${tuning})
endif()
