# The programs that compile their kernels while they run. No GPU compiler builds any of this.
add_library(wavetile_tool STATIC
  dialects.cpp files_command.cpp instantiation.cpp journal.cpp measurer.cpp merge_command.cpp
  online_driver.cpp operands.cpp options.cpp session.cpp shard.cpp solver.cpp sweep_command.cpp)
target_link_libraries(wavetile_tool
  PUBLIC wavetile_drivers wavetile_report wavetile_workload
  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
# The library's headers are most of each file's compile time, so they are read only once.
wavetile_unity_build(wavetile_tool)
target_compile_options(wavetile_tool PRIVATE "$<$<CONFIG:Release>:-O1>")
wavetile_warnings(wavetile_tool)

add_executable(wavetile-profiler main.cpp)
add_executable(conv_fwd_driver_online conv_fwd_driver_online.cpp)
foreach(program wavetile-profiler conv_fwd_driver_online)
  target_link_libraries(${program} PRIVATE wavetile_tool)
  wavetile_warnings(${program})
endforeach()
target_link_libraries(wavetile-profiler PRIVATE wavetile_net)
set_target_properties(wavetile-profiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set_target_properties(conv_fwd_driver_online PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/host/driver_online")
