# A package that another directory found is not visible here.
find_package(nlohmann_json 3.11 QUIET CONFIG)
if(NOT TARGET wavetile-profiler)
  return()
endif()

# The tests here share compiled kernels, and keep them from one run to the next.
add_compile_definitions(KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")

wavetile_add_test(tune_test
  KERNEL_SOURCES tune_test.cpp
  LIBRARIES wavetile_test_harness nlohmann_json::nlohmann_json)
target_compile_definitions(tune_test PRIVATE
  FIRST_RELEASES_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/results_of_0_1_0.jsonl")

wavetile_add_test(direct_test PER_TARGET
  SOURCES direct_test.cpp tma_instances_test.cpp
  LIBRARIES wavetile_test_harness nlohmann_json::nlohmann_json)

add_executable(untouched_program)
wavetile_kernel_sources(untouched_program untouched_program.cpp)
target_link_libraries(untouched_program PRIVATE wavetile::tune)
wavetile_warnings(untouched_program)

wavetile_add_test(profiler_test SOURCES profiler_test.cpp LIBRARIES wavetile_driver_runner)
wavetile_add_test(every_solution_test PER_TARGET LABELS full
  SOURCES every_solution_test.cpp LIBRARIES wavetile_driver_runner)
foreach(test profiler_test every_solution_test)
  target_compile_definitions(${test} PRIVATE
    PROFILER="$<TARGET_FILE:wavetile-profiler>"
    ONLINE_DRIVER="$<TARGET_FILE:conv_fwd_driver_online>"
    UNTOUCHED_PROGRAM="$<TARGET_FILE:untouched_program>")
  add_dependencies(${test} wavetile-profiler conv_fwd_driver_online untouched_program)
endforeach()

if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  # These run few lanes, and take far longer to compile than to run.
  foreach(program tune_test direct_test untouched_program profiler_test)
    target_compile_options(${program} PRIVATE -Og)
  endforeach()
endif()
