wavetile_add_test(online_test SOURCES cache_test.cpp compile_and_run_test.cpp)
target_compile_definitions(online_test PRIVATE
  "WAVETILE_SOURCE_HEADERS=\"${PROJECT_SOURCE_DIR}/include\"")

# A program of its own, so that the sanitizers never see the vendors' libraries.
wavetile_add_test(gpu_compilers_test SOURCES gpu_compilers_test.cpp)
target_compile_definitions(gpu_compilers_test PRIVATE
  "CHECKS_COMPILE_TIME=$<IF:$<BOOL:${WAVETILE_TEST_ALL}>,true,false>")
