if(NOT TARGET wavetile_net)
  return()
endif()

wavetile_add_test(net_reader_test
  SOURCES reader_test.cpp LIBRARIES wavetile_net_files)
wavetile_add_test(net_command_test SOURCES command_test.cpp LIBRARIES wavetile_driver_runner)
wavetile_add_test(net_examples_test LABELS full
  SOURCES examples_test.cpp LIBRARIES wavetile_driver_runner)

foreach(test net_command_test net_examples_test)
  target_compile_definitions(${test} PRIVATE
    PROFILER="$<TARGET_FILE:wavetile-profiler>"
    EXAMPLE_NETWORKS="${PROJECT_SOURCE_DIR}/example/networks"
    KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
  add_dependencies(${test} wavetile-profiler)
endforeach()
foreach(test net_reader_test net_command_test net_examples_test)
  target_compile_options(${test} PRIVATE -O0)
endforeach()
