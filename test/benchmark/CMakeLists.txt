if(NOT TARGET wavetile-benchmark)
  return()
endif()

wavetile_add_test(benchmark_test
  SOURCES benchmark_test.cpp LIBRARIES wavetile_bench wavetile_driver_runner)
# Compiled kernels are kept from one run to the next.
target_compile_definitions(benchmark_test PRIVATE
  BENCHMARK="$<TARGET_FILE:wavetile-benchmark>" KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
add_dependencies(benchmark_test wavetile-benchmark)
if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  # It runs few lanes, and takes far longer to compile than to run.
  target_compile_options(benchmark_test PRIVATE -O0)
endif()
