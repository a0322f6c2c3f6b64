# A package that another directory found is not visible here.
find_package(nlohmann_json 3.11 QUIET CONFIG)
if(NOT TARGET wavetile::graph)
  return()
endif()

# These tests take far longer to compile than to run, and their kernels are compiled online.
function(_wavetile_compile_quickly target)
  wavetile_unity_build(${target})
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_subdirectory("${PROJECT_SOURCE_DIR}/example/plugin" example_plugin)
add_library(faulty_plugin MODULE faulty_plugin.cpp)
target_include_directories(faulty_plugin PRIVATE "${PROJECT_SOURCE_DIR}/include")
foreach(plugin example_plugin faulty_plugin)
  _wavetile_compile_quickly(${plugin})
  wavetile_warnings(${plugin})
endforeach()

set(harness harness.cpp host_evaluation.cpp)
wavetile_add_test(graph_test GPU_SHARDS 5
  SOURCES ${harness} log_test.cpp misuse_test.cpp nodes_test.cpp planning_test.cpp plugin_test.cpp
          random_graphs_test.cpp serialisation_test.cpp stored_result.cpp
  LIBRARIES wavetile::graph nlohmann_json::nlohmann_json)
add_dependencies(graph_test example_plugin faulty_plugin)
wavetile_add_test(graph_conversions_test PER_TARGET LABELS full
  SOURCES ${harness} conversions_test.cpp tuning_test.cpp LIBRARIES wavetile::graph)
foreach(test graph_test graph_conversions_test)
  _wavetile_compile_quickly(${test})
  # The tests here share compiled kernels, and keep them from one run to the next.
  target_compile_definitions(${test} PRIVATE
    KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache"
    FORMAT_1_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/format_1.json"
    FORMAT_1_EVERY_NODE="${CMAKE_CURRENT_SOURCE_DIR}/format_1_every_node.json"
    EXAMPLE_PLUGIN="$<TARGET_FILE:example_plugin>"
    FAULTY_PLUGIN="$<TARGET_FILE:faulty_plugin>")
endforeach()

if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  if("sm_90a" IN_LIST WAVETILE_BUILT_TARGETS)
    add_test(NAME graph_test.hopper_epilogue
             COMMAND graph_test --target sm_90a --gtest_filter=Nodes.AResidualBlock*)
  endif()
  if(WAVETILE_TEST_ALL)
    foreach(target IN LISTS WAVETILE_BUILT_TARGETS)
      add_test(NAME graph_sweep.${target}
               COMMAND graph_test --target ${target} --gtest_filter=Nodes.*:RandomGraphs.*)
      set_tests_properties(graph_sweep.${target} PROPERTIES
        LABELS full TIMEOUT 3600 ENVIRONMENT WAVETILE_SWEEP_GRAPHS=40)
    endforeach()
  endif()
endif()
