# Building test programs and registering them with CTest. Two labels have a meaning:
#   full      slow; built and run only with WAVETILE_TEST_ALL
#   sanitize  CI runs it under the sanitizers too

option(WAVETILE_TEST_ALL "Build and register the slow, exhaustive tests" OFF)

# What the tests labelled `sanitize` need, so that CI's sanitizer build makes nothing else.
add_custom_target(wavetile_sanitize_tests)

# wavetile_register_test(<program> [LABELS <label>...] [PER_TARGET | EVERY_TARGET] [GPU_SHARDS <n>])
# With PER_TARGET the emulator runs the program once for each built target, as <program>.<target>.
# With EVERY_TARGET it builds and runs it for all the targets that there are.
# With GPU_SHARDS that many processes share its tests on a GPU, where the host takes most of the time.
function(wavetile_register_test program)
  cmake_parse_arguments(PARSE_ARGV 1 test "PER_TARGET;EVERY_TARGET" GPU_SHARDS LABELS)
  if("full" IN_LIST test_LABELS AND NOT WAVETILE_TEST_ALL)
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  if("sanitize" IN_LIST test_LABELS)
    add_dependencies(wavetile_sanitize_tests ${program})
  endif()

  if((test_PER_TARGET OR test_EVERY_TARGET) AND WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    set(targets ${WAVETILE_BUILT_TARGETS})
    if(test_EVERY_TARGET)
      set(targets ${amd_targets} ${nvidia_targets})
      list(JOIN targets "," joined)
      target_compile_options(${program} PRIVATE -UWAVETILE_TARGETS -DWAVETILE_TARGETS=${joined})
    endif()
    set(names "")
    foreach(target IN LISTS targets)
      add_test(NAME ${program}.${target} COMMAND ${program} --target ${target})
      list(APPEND names ${program}.${target})
    endforeach()
  elseif(test_GPU_SHARDS AND NOT WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    set(names "")
    math(EXPR last "${test_GPU_SHARDS} - 1")
    foreach(shard RANGE ${last})
      add_test(NAME ${program}.${shard} COMMAND ${program})
      set_tests_properties(${program}.${shard} PROPERTIES
        ENVIRONMENT "GTEST_TOTAL_SHARDS=${test_GPU_SHARDS};GTEST_SHARD_INDEX=${shard}")
      list(APPEND names ${program}.${shard})
    endforeach()
  else()
    add_test(NAME ${program} COMMAND ${program})
    set(names ${program})
  endif()

  set(timeout_seconds 600)
  if(WAVETILE_TEST_ALL OR WAVETILE_SANITIZE)
    set(timeout_seconds 3600)
  endif()
  set_tests_properties(${names} PROPERTIES LABELS "${test_LABELS}" TIMEOUT ${timeout_seconds})
endfunction()

# wavetile_add_test(<name> [SOURCES <file>...] [KERNEL_SOURCES <file>...] [LIBRARIES <target>...]
#                   [LABELS <label>...] [PER_TARGET | EVERY_TARGET] [GPU_SHARDS <n>])
# A GoogleTest program whose `main` is test/main.cpp.
function(wavetile_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "PER_TARGET;EVERY_TARGET" GPU_SHARDS
                        "SOURCES;KERNEL_SOURCES;LIBRARIES;LABELS")
  if(test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavetile_add_test(${name}) does not take ${test_UNPARSED_ARGUMENTS}.")
  endif()
  add_executable(${name} ${test_SOURCES})
  wavetile_kernel_sources(${name} ${test_KERNEL_SOURCES})
  if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "hip")
    # Tests take longer to compile than to run. With HIP the option would reach the kernels too.
    target_compile_options(${name} PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>")
  endif()
  # Much of each file's time goes on the same headers and the same planner. nvcc needs over a
  # gigabyte for one file of kernels, so those stay apart. For memory's sake too, the batches keep
  # CMake's size, where wavetile_unity_build would make one.
  if(NOT test_KERNEL_SOURCES OR WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  endif()
  target_link_libraries(${name} PRIVATE wavetile_test_main ${test_LIBRARIES})
  wavetile_warnings(${name})

  set(per_target "")
  if(test_PER_TARGET)
    set(per_target PER_TARGET)
  elseif(test_EVERY_TARGET)
    set(per_target EVERY_TARGET)
  endif()
  wavetile_register_test(${name} ${per_target} GPU_SHARDS ${test_GPU_SHARDS} LABELS ${test_LABELS})
endfunction()

# wavetile_add_python_test(<name> <script> <argument>...)
# It can import the packages in script/, and reports a skip if Python is missing.
function(wavetile_add_python_test name script)
  find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
  if(Python3_Interpreter_FOUND)
    add_test(NAME ${name}
             COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
    set_tests_properties(${name} PROPERTIES
                         TIMEOUT 60 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/script")
  else()
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Python 3.11 is missing")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "is missing")
  endif()
endfunction()
