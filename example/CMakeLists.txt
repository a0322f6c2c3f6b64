# Each source is a whole program that checks its own result, so it is a test as well.
file(GLOB examples RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "hip")
  list(REMOVE_ITEM examples 03_plain_hip.cpp)
endif()
if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  list(REMOVE_ITEM examples 11_finding_a_race.cpp)
endif()
if(NOT TARGET wavetile::tune)
  list(FILTER examples EXCLUDE REGEX "online|tuning|graph")
endif()

wavetile_leave_cuda_host_code_unoptimised()
add_custom_target(examples)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  set(program example_${name})
  add_executable(${program})
  add_dependencies(examples ${program})
  # These instantiate no kernel, and so show that they need no GPU compiler.
  if(name MATCHES "descriptors|online|graph")
    target_sources(${program} PRIVATE ${source})
  else()
    wavetile_kernel_sources(${program} ${source})
  endif()
  if(name MATCHES "graph")
    target_link_libraries(${program} PRIVATE wavetile::graph)
  elseif(name MATCHES "online|tuning")
    target_link_libraries(${program} PRIVATE wavetile::wavetile nlohmann_json::nlohmann_json)
  else()
    target_link_libraries(${program} PRIVATE wavetile::wavetile)
  endif()
  set_target_properties(${program} PROPERTIES OUTPUT_NAME ${name})
  wavetile_warnings(${program} AS_A_USER)
  if(NOT WAVETILE_RESOLVED_BACKEND STREQUAL "hip")
    # They take far longer to compile than to run. With HIP the option would reach the kernels too.
    target_compile_options(${program} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  endif()

  # Those that are written for every target run on every one. They read no --target, so a variable
  # names it.
  if(name MATCHES "gemm_kernel|attention" AND WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    wavetile_register_test(${program} EVERY_TARGET LABELS example)
    foreach(target IN LISTS amd_targets nvidia_targets)
      set_tests_properties(${program}.${target} PROPERTIES
                           ENVIRONMENT WAVETILE_EMULATED_TARGET=${target})
    endforeach()
  else()
    wavetile_register_test(${program} LABELS example)
    set_tests_properties(${program} PROPERTIES
                         ENVIRONMENT "WAVETILE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
  endif()
endforeach()

# These are projects of their own. They are here only so that clang-tidy sees them.
add_library(example_projects OBJECT EXCLUDE_FROM_ALL)
wavetile_kernel_sources(example_projects pytorch/convolution.cpp standalone/main.cpp)
target_link_libraries(example_projects PRIVATE wavetile::wavetile)
