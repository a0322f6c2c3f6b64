if(NOT TARGET wavetile_workload)
  return()
endif()

wavetile_add_test(workload_test SOURCES workload_test.cpp
  LIBRARIES wavetile_workload)
target_compile_options(workload_test PRIVATE -O0)
