cmake_minimum_required(VERSION 3.22...3.31)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/wavetile/core/version.hpp)
file(STRINGS include/wavetile/core/version.hpp version_line REGEX "define WAVETILE_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")

# The backend decides which compilers are needed, so the languages are enabled later.
project(wavetile VERSION ${version} DESCRIPTION "GPU kernel templates for HIP and CUDA"
        LANGUAGES NONE)

add_library(wavetile INTERFACE)
add_library(wavetile::wavetile ALIAS wavetile)
target_include_directories(wavetile INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

include(script/cmake/Backend.cmake)
include(script/cmake/Online.cmake)
include(GNUInstallDirs)
target_compile_features(wavetile INTERFACE cxx_std_20)
target_include_directories(wavetile INTERFACE "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
if(PROJECT_IS_TOP_LEVEL)
  include(script/cmake/CompilerOptions.cmake)
else()
  # As with an installed package, the warnings that a user asks for are for the user's own code.
  target_include_directories(wavetile SYSTEM INTERFACE "${PROJECT_SOURCE_DIR}/include")
  add_compile_options(-Wno-missing-field-initializers)
endif()

# A program that links wavetile::tune uses stored tuning results.
find_package(nlohmann_json 3.11 QUIET CONFIG)
if(nlohmann_json_FOUND)
  add_library(wavetile_tune INTERFACE)
  add_library(wavetile::tune ALIAS wavetile_tune)
  set_target_properties(wavetile_tune PROPERTIES EXPORT_NAME tune)
  set(tune_source wavetile/tune/use_stored_results.cpp)
  target_sources(wavetile_tune INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/${tune_source}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/${tune_source}>")
  target_link_libraries(wavetile_tune INTERFACE wavetile nlohmann_json::nlohmann_json)
  include(script/cmake/Graph.cmake)
else()
  message(STATUS "wavetile::tune and wavetile::graph are left out: they need nlohmann/json")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# For a GPU the tests take longer to compile than all the rest.
string(COMPARE EQUAL "${WAVETILE_RESOLVED_BACKEND}" emulator tests_by_default)
option(BUILD_TESTING "Build the tests, if GoogleTest is found" ${tests_by_default})
option(WAVETILE_BUILD_PROGRAMS "Build the drivers and benchmarks, which need CLI11 and fmt" ON)
option(WAVETILE_BUILD_EXAMPLES "Build the examples" ON)
include(script/cmake/Testing.cmake)
enable_testing()

if(WAVETILE_BUILD_PROGRAMS)
  add_subdirectory(profiler)
endif()
if(WAVETILE_BUILD_EXAMPLES)
  add_subdirectory(example)
endif()
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
include(script/cmake/Install.cmake)
