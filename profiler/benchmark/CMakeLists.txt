find_package(benchmark QUIET CONFIG)
find_path(CUDNN_INCLUDE_DIR cudnn.h
  HINTS ENV CUDNN_ROOT ${CUDNN_ROOT} ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
# cuDNN's Python wheel has only the versioned name.
find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9
  HINTS ENV CUDNN_ROOT ${CUDNN_ROOT} ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib lib64)
if(NOT benchmark_FOUND OR NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY)
  message(STATUS "wavetile-benchmark is left out: it needs Google Benchmark and cuDNN (CUDNN_ROOT)")
  return()
endif()

add_executable(wavetile-benchmark
  cudnn_backend.cpp cudnn_legacy.cpp cudnn_peer.cpp main.cpp replay.cpp summary.cpp)
wavetile_kernel_sources(wavetile-benchmark cases.cpp)
target_include_directories(wavetile-benchmark SYSTEM PRIVATE "${CUDNN_INCLUDE_DIR}")
target_link_libraries(wavetile-benchmark
  PRIVATE wavetile_host benchmark::benchmark "${CUDNN_LIBRARY}")
wavetile_warnings(wavetile-benchmark)
set_target_properties(wavetile-benchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
