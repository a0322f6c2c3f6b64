add_library(wavetile_layer_support STATIC cases.cpp tensor.cpp)
target_include_directories(wavetile_layer_support PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(wavetile_layer_support PUBLIC wavetile::wavetile GTest::gmock GTest::gtest)
wavetile_unity_build(wavetile_layer_support)
wavetile_warnings(wavetile_layer_support)

# wavetile_add_layer_test(<type> [<argument of wavetile_add_test>...])
# Layer kernels are the same on every target, so a program needs none in particular to be built in.
function(wavetile_add_layer_test type)
  set(name layer_${type}_test)
  wavetile_add_test(${name} LIBRARIES wavetile_layer_support KERNEL_SOURCES each_type_test.cpp
                    ${ARGN})
  target_compile_definitions(${name} PRIVATE LAYER_TYPE=${type})
  if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    # They take far longer to compile than to run.
    target_compile_options(${name} PRIVATE -Og)
    if(TEST ${name})
      add_test(NAME ${name}.sm_90a COMMAND ${name} --target sm_90a)
    endif()
  endif()
endfunction()

wavetile_add_layer_test(f32 elementwise_test.cpp)
wavetile_add_layer_test(f16)
wavetile_add_layer_test(bf16 LABELS full)

wavetile_add_test(layer_host_test
  SOURCES contract_test.cpp definition_test.cpp gradient_test.cpp LIBRARIES wavetile_layer_support)
target_compile_definitions(layer_host_test PRIVATE
  KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
foreach(target wavetile_layer_support layer_host_test)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
