if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  return()
endif()

wavetile_add_test(inspection_test EVERY_TARGET
  SOURCES planted_bugs_test.cpp statistics_test.cpp)
# These run few lanes, and take far longer to compile than to run.
target_compile_options(inspection_test PRIVATE -O0)
