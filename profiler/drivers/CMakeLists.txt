# Header-only {fmt} lets a program be copied to a machine that lacks the library.
add_library(wavetile_drivers STATIC
  conv_driver.cpp gemm_driver.cpp init_methods.cpp job.cpp output.cpp)
target_link_libraries(wavetile_drivers PUBLIC wavetile_host PRIVATE fmt::fmt-header-only)
wavetile_unity_build(wavetile_drivers)
wavetile_warnings(wavetile_drivers)

option(WAVETILE_ALL_DRIVER_TYPES "Give the drivers every --type, and not only f16 and f32" ON)

# The types of each kernel source. They share files, since each file compiles the library's host code
# again.
set(driver_types f16,f32)
if(WAVETILE_ALL_DRIVER_TYPES)
  list(APPEND driver_types bf16,tf32,f64,i8,e4m3,e5m2,e4m3_fnuz,e5m2_fnuz)
endif()
list(JOIN driver_types "," all_driver_types)
target_compile_definitions(wavetile_drivers PUBLIC WAVETILE_DRIVER_TYPES=${all_driver_types})

# The program <name>_driver_offline, and its kernels as the library wavetile_<name>_kernels.
function(_wavetile_add_driver name family)
  set(kernels wavetile_${name}_kernels)
  add_library(${kernels} STATIC)
  foreach(types IN LISTS driver_types)
    string(REGEX MATCH "[^,]+" first_type "${types}")
    set(source "${CMAKE_CURRENT_BINARY_DIR}/kernels/${name}_${first_type}.cpp")
    string(REGEX REPLACE "([^,]+),?"
      "template PlanFunction<${family}::Problem> plan_algorithm<${family}, \\1>;\n"
      instantiations "${types}")
    configure_file(kernels.cpp.in "${source}" @ONLY)
    wavetile_kernel_sources(${kernels} "${source}")
    if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator" AND NOT first_type STREQUAL "f16")
      # The rarer types are most of the build, and seldom run large problems here.
      set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-Og>")
    endif()
  endforeach()
  target_include_directories(${kernels} PUBLIC "${PROJECT_SOURCE_DIR}/profiler")
  target_link_libraries(${kernels} PUBLIC wavetile::wavetile)
  wavetile_warnings(${kernels})

  set(program ${name}_driver_offline)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE wavetile_drivers ${kernels})
  wavetile_warnings(${program})
  set_target_properties(${program} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/host/driver_offline")
endfunction()

_wavetile_add_driver(conv_fwd ForwardFamily)
_wavetile_add_driver(conv_bwd BackwardDataFamily)
_wavetile_add_driver(conv_wrw BackwardWeightFamily)
_wavetile_add_driver(gemm GemmFamily)
add_custom_target(drivers DEPENDS
  conv_fwd_driver_offline conv_bwd_driver_offline conv_wrw_driver_offline gemm_driver_offline)
