add_subdirectory(graph)

find_package(benchmark QUIET CONFIG)
if(NOT benchmark_FOUND)
  message(STATUS "wavetile-benchmark and wavetile-layer-benchmark are left out: they need "
                 "Google Benchmark (libbenchmark-dev)")
  return()
endif()

add_library(wavetile_bench STATIC
  arena.cpp bench.cpp options.cpp our_side.cpp problem.cpp replay.cpp sets.cpp summary.cpp
  tables.cpp verifier.cpp)
target_link_libraries(wavetile_bench
  PUBLIC wavetile_workload fmt::fmt-header-only PRIVATE nlohmann_json::nlohmann_json)

add_executable(wavetile-benchmark main.cpp)
target_link_libraries(wavetile-benchmark PRIVATE wavetile_bench benchmark::benchmark)
set_target_properties(wavetile-benchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(WAVETILE_RESOLVED_BACKEND STREQUAL "cuda")
  add_subdirectory(peer)
endif()
if(TARGET wavetile_peer)
  target_link_libraries(wavetile_bench PRIVATE wavetile_peer)
else()
  target_sources(wavetile_bench PRIVATE no_peer.cpp)
endif()

# The library's headers are most of each file's compile time, so they are read only once.
wavetile_unity_build(wavetile_bench)
foreach(target wavetile_bench wavetile-benchmark)
  wavetile_warnings(${target})
  if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    # The host's time means nothing there, and the kernels are compiled online.
    target_compile_options(${target} PRIVATE -O0)
  endif()
endforeach()
set(kernel_sources empty_launch.cpp)
if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  list(APPEND kernel_sources default_operations.cpp)
endif()
wavetile_kernel_sources(wavetile_bench ${kernel_sources})
set_source_files_properties(${kernel_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(layers)
