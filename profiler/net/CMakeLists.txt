# Turns DNNMark's files into networks. It runs nothing.
add_library(wavetile_net_files STATIC layer_sections.cpp network.cpp sections.cpp)
target_link_libraries(wavetile_net_files PUBLIC wavetile_workload)
target_compile_options(wavetile_net_files PRIVATE -O0)

# `wavetile-profiler net`. Its kernels are compiled while it runs.
add_library(wavetile_net STATIC
  layer_steps.cpp net_command.cpp net_options.cpp product_steps.cpp schedule.cpp table.cpp
  tensor_store.cpp)
target_link_libraries(wavetile_net
  PUBLIC wavetile_tool wavetile_net_files PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_options(wavetile_net PRIVATE "$<$<CONFIG:Release>:-O1>")

foreach(library wavetile_net_files wavetile_net)
  # The headers are most of each file's compile time, so they are read only once.
  wavetile_unity_build(${library})
  wavetile_warnings(${library})
endforeach()
