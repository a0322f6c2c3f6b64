if(NOT TARGET wavetile_drivers)
  return()
endif()

add_executable(faulty_driver faulty_driver.cpp)
target_link_libraries(faulty_driver PRIVATE wavetile_drivers)
wavetile_warnings(faulty_driver)

add_library(wavetile_driver_runner STATIC run_driver.cpp)
target_link_libraries(wavetile_driver_runner PUBLIC wavetile::wavetile GTest::gmock)
target_compile_definitions(wavetile_driver_runner PRIVATE
  DRIVER_DIRECTORY="$<TARGET_FILE_DIR:conv_fwd_driver_offline>"
  FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>")
wavetile_warnings(wavetile_driver_runner)

wavetile_add_test(drivers_test PER_TARGET GPU_SHARDS 6
  SOURCES algorithm_test.cpp bad_input_test.cpp headline_plan_test.cpp inspection_test.cpp
          instance_test.cpp output_test.cpp
  LIBRARIES wavetile_driver_runner wavetile_drivers wavetile_conv_fwd_kernels
            wavetile_conv_bwd_kernels wavetile_conv_wrw_kernels wavetile_gemm_kernels)
add_dependencies(drivers_test faulty_driver
  conv_fwd_driver_offline conv_bwd_driver_offline conv_wrw_driver_offline gemm_driver_offline)

find_package(nlohmann_json 3.11 QUIET CONFIG)
if(TARGET wavetile_capture AND nlohmann_json_FOUND)
  wavetile_add_test(launch_capture_test PER_TARGET
    SOURCES launch_capture_test.cpp LIBRARIES wavetile_driver_runner nlohmann_json::nlohmann_json)
  target_compile_definitions(launch_capture_test PRIVATE
    KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
  target_compile_options(launch_capture_test PRIVATE -O0)
  add_dependencies(launch_capture_test drivers)
endif()

wavetile_add_test(headline_test LABELS full
  SOURCES headline_test.cpp LIBRARIES wavetile_driver_runner)
add_dependencies(headline_test conv_fwd_driver_offline conv_bwd_driver_offline)
if(TEST headline_test)
  # It has time limits, and the emulator uses every core.
  set_tests_properties(headline_test PROPERTIES RUN_SERIAL ON)
endif()
