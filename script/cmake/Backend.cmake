# Picks the backend and its targets, and gives the `wavetile` target what they need. It sets:
#   WAVETILE_RESOLVED_BACKEND  hip, cuda or emulator
#   WAVETILE_BUILT_TARGETS     the targets that get kernels, such as gfx908;sm_90a
#   WAVETILE_HIP_ARCHITECTURES or WAVETILE_CUDA_ARCHITECTURES
#                              the same, as that backend's compiler spells them
# and, for the project's other CMake files, amd_targets, nvidia_targets and backend_macro.

set(WAVETILE_BACKEND auto CACHE STRING "Where kernels run: auto, hip, cuda or emulator")
set_property(CACHE WAVETILE_BACKEND PROPERTY STRINGS auto hip cuda emulator)

set(amd_targets gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201)
set(nvidia_targets sm_80 sm_90a)

# Sets WAVETILE_BUILT_TARGETS to the entries of `wanted`, in the order of `known`. The emulator
# starts as the first of them.
function(_wavetile_set_targets wanted known)
  string(REGEX REPLACE "[, ]+" ";" wanted "${wanted}")
  foreach(target IN LISTS wanted)
    if(NOT target IN_LIST known)
      list(JOIN known ", " choices)
      message(FATAL_ERROR "wavetile's ${WAVETILE_RESOLVED_BACKEND} backend has no target "
                          "\"${target}\". Its targets are ${choices}.")
    endif()
  endforeach()
  list(JOIN wanted "|" pattern)
  list(FILTER known INCLUDE REGEX "^(${pattern})$")
  set(WAVETILE_BUILT_TARGETS "${known}" CACHE INTERNAL "")
endfunction()

execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/script/detect-gpu" OUTPUT_VARIABLE present_gpus)
string(REGEX MATCHALL "gfx[0-9a-f]+" present_amd_gpus "${present_gpus}")
string(REGEX MATCHALL "sm_[0-9]+" present_nvidia_gpus "${present_gpus}")

set(given_compiler "${CMAKE_CXX_COMPILER}")
if(NOT given_compiler)
  set(given_compiler "$ENV{CXX}")
endif()

if(WAVETILE_BACKEND MATCHES "^(hip|cuda|emulator)$")
  set(backend ${WAVETILE_BACKEND})
elseif(NOT WAVETILE_BACKEND STREQUAL "auto")
  message(FATAL_ERROR
    "WAVETILE_BACKEND is \"${WAVETILE_BACKEND}\", but must be auto, hip, cuda or emulator.")
elseif(present_amd_gpus OR given_compiler MATCHES "(hipcc|amdclang)[^/]*$")
  set(backend hip)
elseif(present_nvidia_gpus)
  set(backend cuda)
else()
  set(backend emulator)
endif()
set(WAVETILE_RESOLVED_BACKEND ${backend} CACHE INTERNAL "")

include("${CMAKE_CURRENT_LIST_DIR}/backend/${backend}.cmake")

string(TOUPPER "WAVETILE_BACKEND_${backend}" backend_macro)
list(JOIN WAVETILE_BUILT_TARGETS "," target_list)
# nvcc would end the macro at a bare comma.
string(REPLACE "," "\\," escaped_target_list "${target_list}")
target_compile_definitions(wavetile INTERFACE
  ${backend_macro}
  "$<$<COMPILE_LANGUAGE:CUDA>:WAVETILE_TARGETS=${escaped_target_list}>"
  "$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:WAVETILE_TARGETS=${target_list}>")
message(STATUS "wavetile: ${backend} backend for ${target_list}")

include("${CMAKE_CURRENT_LIST_DIR}/KernelSources.cmake")
