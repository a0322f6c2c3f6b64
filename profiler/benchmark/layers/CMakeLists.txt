# Built only when it is asked for.
add_executable(wavetile-layer-benchmark EXCLUDE_FROM_ALL layer_cases.cpp main.cpp ../replay.cpp)
target_link_libraries(wavetile-layer-benchmark
  PRIVATE wavetile_net fmt::fmt-header-only nlohmann_json::nlohmann_json)
set_target_properties(wavetile-layer-benchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
wavetile_unity_build(wavetile-layer-benchmark)
# It only launches, and a graph replays what is timed.
target_compile_options(wavetile-layer-benchmark PRIVATE -O0)
wavetile_warnings(wavetile-layer-benchmark)

if(TARGET wavetile_peer)
  add_library(wavetile_layer_peer STATIC EXCLUDE_FROM_ALL cudnn_layers.cpp cudnn_norms.cpp)
  target_include_directories(wavetile_layer_peer SYSTEM PRIVATE "${CUDNN_INCLUDE_DIR}")
  target_compile_definitions(wavetile_layer_peer INTERFACE WAVETILE_HAS_LAYER_PEER)
  target_link_libraries(wavetile_layer_peer PRIVATE wavetile_host "${CUDNN_LIBRARY}")
  wavetile_unity_build(wavetile_layer_peer)
  wavetile_warnings(wavetile_layer_peer)
  target_link_libraries(wavetile-layer-benchmark PRIVATE wavetile_layer_peer)
endif()
