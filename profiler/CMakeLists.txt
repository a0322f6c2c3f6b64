# The host code that all programs share. It holds no kernels.
add_library(wavetile_host STATIC host/failure.cpp host/memory.cpp host/tensors.cpp)
target_include_directories(wavetile_host PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(wavetile_host PUBLIC wavetile::wavetile)
wavetile_warnings(wavetile_host)

find_package(CLI11 2.1 QUIET CONFIG)
find_package(fmt 8 QUIET CONFIG)
if(CLI11_FOUND AND fmt_FOUND)
  target_sources(wavetile_host PRIVATE host/command_line.cpp)
  target_link_libraries(wavetile_host PRIVATE CLI11::CLI11)
  # Optimising CLI11 would take longer than all the parsing that it will ever do.
  set_source_files_properties(host/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
  add_subdirectory(drivers)
  add_subdirectory(workload)
  if(TARGET wavetile::tune)
    add_subdirectory(report)
    add_subdirectory(tool)
  else()
    message(WARNING "The profiler and the online driver are left out: they need nlohmann/json "
                    "(nlohmann-json3-dev).")
  endif()
else()
  message(WARNING "The drivers are left out: they need CLI11 and {fmt} (libcli11-dev, libfmt-dev).")
endif()

if(WAVETILE_RESOLVED_BACKEND STREQUAL "cuda")
  add_subdirectory(benchmark)
endif()
