# HIP, with hipcc or clang as the C++ compiler. CMake's own HIP language refuses hipcc, and cannot
# pair a recent clang with a distribution's HIP.

if(NOT given_compiler)
  find_program(WAVETILE_HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin)
  if(WAVETILE_HIPCC)
    set(CMAKE_CXX_COMPILER "${WAVETILE_HIPCC}" CACHE FILEPATH "The C++ compiler")
  endif()
endif()
enable_language(CXX)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "wavetile's HIP backend needs hipcc or clang++ as CMAKE_CXX_COMPILER, not "
                      "${CMAKE_CXX_COMPILER}. -DWAVETILE_BACKEND=emulator works with any compiler.")
endif()

# The compiler builds for a target in its flags whatever GPU_TARGETS says, so both count.
string(REGEX MATCHALL "--(amdgpu-target|offload-arch)=[^ ]+" flagged_targets "${CMAKE_CXX_FLAGS}")
list(TRANSFORM flagged_targets REPLACE "^[^=]+=" "")
set(architectures ${GPU_TARGETS} ${flagged_targets})
if(NOT architectures)
  set(architectures ${present_amd_gpus})
endif()
if(NOT architectures)
  set(architectures gfx908 gfx90a)
endif()
string(REGEX REPLACE "[, ]+" ";" architectures "${architectures}")
# An architecture can carry features, as in gfx90a:xnack-.
list(TRANSFORM architectures REPLACE ":.*" "" OUTPUT_VARIABLE chips)
_wavetile_set_targets("${chips}" "${amd_targets}")
# The oldest clang that knows each of the newer chips.
foreach(need gfx942=17 gfx1100=17 gfx1201=19 gfx950=20)
  string(REGEX MATCH "(.+)=(.+)" need "${need}")
  if(CMAKE_MATCH_1 IN_LIST chips AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS CMAKE_MATCH_2)
    message(FATAL_ERROR "${CMAKE_MATCH_1} needs clang ${CMAKE_MATCH_2} or later, but "
                        "${CMAKE_CXX_COMPILER} is clang ${CMAKE_CXX_COMPILER_VERSION}.")
  endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/../HipRuntime.cmake")
if(NOT TARGET wavetile::hip_runtime)
  message(FATAL_ERROR "wavetile's HIP backend needs the HIP runtime (libamdhip64-dev, or ROCm).")
endif()
target_link_libraries(wavetile INTERFACE wavetile::hip_runtime)

set(WAVETILE_HIP_ARCHITECTURES ${architectures} CACHE INTERNAL "")
if(CMAKE_CXX_COMPILER MATCHES "hipcc[^/]*$")
  # These reach only the project's own targets. Given no architecture, hipcc searches noisily for a
  # GPU, even to link. Given no language, it compiles every file again for each GPU.
  list(TRANSFORM architectures PREPEND --offload-arch= OUTPUT_VARIABLE architecture_options)
  add_link_options(${architecture_options} -Wno-unused-command-line-argument)
  add_compile_options(${architecture_options} -Wno-unused-command-line-argument "SHELL:-x c++")
endif()
