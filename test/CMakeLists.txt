find_package(GTest QUIET CONFIG)
if(NOT TARGET GTest::gmock)
  message(WARNING "The tests are left out: they need GoogleTest and GoogleMock (libgmock-dev). "
                  "-DBUILD_TESTING=OFF silences this.")
  return()
endif()

# script/test reads this line, to pick a compiler.
set(oldest_hip_clang 17)
if(WAVETILE_RESOLVED_BACKEND STREQUAL "hip" AND
   CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_hip_clang)
  message(FATAL_ERROR "The tests need clang ${oldest_hip_clang} or later, since clang "
                      "${CMAKE_CXX_COMPILER_VERSION} crashes on GoogleTest's headers in HIP code. "
                      "Take a newer compiler, or -DBUILD_TESTING=OFF.")
endif()

wavetile_leave_cuda_host_code_unoptimised()
add_library(wavetile_test_main OBJECT main.cpp)
target_include_directories(wavetile_test_main PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(wavetile_test_main PUBLIC wavetile::wavetile GTest::gmock GTest::gtest)
target_compile_options(wavetile_test_main PRIVATE "$<$<CONFIG:Release>:-O1>")
wavetile_warnings(wavetile_test_main)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory("${directory}")
endforeach()
