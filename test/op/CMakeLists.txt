add_library(wavetile_test_harness STATIC case.cpp harness.cpp random_problems.cpp)
target_include_directories(wavetile_test_harness PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(wavetile_test_harness PUBLIC wavetile::wavetile GTest::gmock)
wavetile_unity_build(wavetile_test_harness)
wavetile_warnings(wavetile_test_harness)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
wavetile_add_test(operation_test PER_TARGET GPU_SHARDS 4
  SOURCES capture_test.cpp clean_test.cpp contract_test.cpp far_offsets_test.cpp
          hard_cases_test.cpp sweep_test.cpp
  KERNEL_SOURCES ${kernels}
  LIBRARIES wavetile_test_harness)

wavetile_add_test(fusion_test PER_TARGET
  KERNEL_SOURCES epilogue_test.cpp grouped_test.cpp view_test.cpp
  LIBRARIES wavetile_test_harness)

if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  # What the other targets, and the sanitizers, get unless `script/test --all` gives them everything.
  wavetile_add_test(short_sweep_test EVERY_TARGET LABELS sanitize
    SOURCES clean_test.cpp sweep_test.cpp
    KERNEL_SOURCES short_list.cpp
    LIBRARIES wavetile_test_harness)
endif()

foreach(type f16 bf16 f32 tf32 f64 i8 e4m3 e5m2 e4m3_fnuz e5m2_fnuz)
  configure_file(kernels/every_operation.cpp.in every_${type}_operation.cpp @ONLY)
  list(APPEND every_operation "${CMAKE_CURRENT_BINARY_DIR}/every_${type}_operation.cpp")
endforeach()
# Each is as much as one compiler should take.
set_source_files_properties(${every_operation} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
wavetile_add_test(full_sweep_test PER_TARGET GPU_SHARDS 4 LABELS full
  SOURCES clean_test.cpp sweep_test.cpp
  KERNEL_SOURCES ${every_operation}
  LIBRARIES wavetile_test_harness)
