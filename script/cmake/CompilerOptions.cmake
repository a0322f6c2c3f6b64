# How the project's own programs and tests are compiled. None of it reaches a user's targets.

option(WAVETILE_WARNINGS_AS_ERRORS "Fail on warnings, and on ptxas's notes of lost speed" OFF)
option(WAVETILE_SANITIZE "Build with AddressSanitizer and UBSan (emulator only)" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# -O3 costs more in compilation than it saves on the host. With HIP the level is the kernels' too.
if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "hip")
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
# nvcc optimises kernels whatever the level, and the host code beside them only plans launches.
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

if(WAVETILE_SANITIZE)
  if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    message(FATAL_ERROR "WAVETILE_SANITIZE needs -DWAVETILE_BACKEND=emulator.")
  endif()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Line tables are enough for a report, and compile much faster than full debug information.
  add_compile_options(${sanitizers} -fno-omit-frame-pointer "$<$<CONFIG:Release>:-O1;-g1>")
  # To find uses after a return, newer compilers map a second stack for each lane that starts, which
  # makes the emulator 17 times slower.
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:--param=asan-use-after-return=0>"
                      "$<$<CXX_COMPILER_ID:Clang>:-fsanitize-address-use-after-return=never>")
  add_link_options(${sanitizers})
endif()

# For a directory whose files of kernels take far longer to compile than their host code does to run.
macro(wavetile_leave_cuda_host_code_unoptimised)
  string(REPLACE -O1 -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
endmacro()

# wavetile_unity_build(<target>...)
# Compiles each target's sources as one file. Headers are most of each source's compile time, and so
# are read only once. Names in anonymous namespaces must then differ from source to source.
function(wavetile_unity_build)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# wavetile_warnings(<target> [AS_A_USER])
# AS_A_USER is for code that users copy, which must be clean under a plain -Wall -Wextra.
function(wavetile_warnings target)
  # The ABI notes concern vector types in inline functions, which no other compiler's code calls.
  set(warnings -Wall -Wextra -Wnon-virtual-dtor -Wno-psabi)
  if(NOT "AS_A_USER" IN_LIST ARGN)
    # Designated initialisers name only the fields that are not zero.
    list(APPEND warnings -Wno-missing-field-initializers)
  endif()
  set(nvcc_options "")
  if(WAVETILE_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
    set(nvcc_options --Werror=all-warnings)
    set_property(TARGET ${target} APPEND PROPERTY CUDA_COMPILER_LAUNCHER
                 "${wavetile_SOURCE_DIR}/test/toolchain/check_ptxas_notes.sh")
  endif()
  list(TRANSFORM warnings PREPEND -Xcompiler= OUTPUT_VARIABLE nvcc_host_options)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_host_options};${nvcc_options}>")
endfunction()
