# What a run leaves behind: the tuning results file, and the profiler's reports and progress line.

# A package that another directory found is not visible here.
find_package(nlohmann_json 3.11 QUIET CONFIG)
if(NOT nlohmann_json_FOUND OR NOT TARGET wavetile_report)
  return()
endif()

wavetile_add_test(results_test
  SOURCES progress_test.cpp report_test.cpp results_file_test.cpp
  LIBRARIES wavetile_report nlohmann_json::nlohmann_json)
target_compile_definitions(results_test PRIVATE
  RESULTS_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/format_1.jsonl")
# Compiling takes several times as long as running, and most of that is the libraries' headers.
target_compile_options(results_test PRIVATE -O0)
