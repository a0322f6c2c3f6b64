# wavetile_kernel_sources(<target> <files>...)
# Adds C++ sources that instantiate kernels, and so need the GPU's compiler. The installed package
# has this file too, so it asks which compiler the caller has, and not which one made the package.
function(wavetile_kernel_sources target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    target_sources(${target} PRIVATE "${source}")
    # Emulated kernels are host code.
    if(WAVETILE_RESOLVED_BACKEND STREQUAL "hip")
      _wavetile_compile_as_hip(${target} "${source}")
    elseif(WAVETILE_RESOLVED_BACKEND STREQUAL "cuda")
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE CUDA)
      set_target_properties(${target} PROPERTIES
        CUDA_ARCHITECTURES "${WAVETILE_CUDA_ARCHITECTURES}" CUDA_STANDARD 20)
    endif()
  endforeach()
endfunction()

function(_wavetile_compile_as_hip target source)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "${target} instantiates wavetile's HIP kernels, and so needs hipcc or "
                        "clang++ as CMAKE_CXX_COMPILER, not ${CMAKE_CXX_COMPILER}.")
  endif()
  list(TRANSFORM WAVETILE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE options)
  if(CMAKE_CXX_COMPILER MATCHES "hipcc[^/]*$")
    # Given no architecture, hipcc searches noisily for a GPU: for the other files too, and to link.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
    target_link_options(${target} PRIVATE ${options} -Wno-unused-command-line-argument)
  else()
    # The kernels call nothing in ROCm's device libraries, which suit only the clang that built them.
    # Older HIP headers read a macro that clang no longer defines.
    # Recent clangs default to a version of code object that only ROCm 6.3 and later can load.
    list(APPEND options -nogpulib -D__AMDGCN_WAVEFRONT_SIZE=64 -mcode-object-version=4)
  endif()
  # Unoptimised kernels keep their tiles in scratch memory, so even a debug build optimises them.
  set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
               APPEND PROPERTY COMPILE_OPTIONS -x hip ${options} -Xarch_device -O3)
endfunction()
