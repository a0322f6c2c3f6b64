# The other checks here need the GPU compilers, so .ci/run calls them.
add_test(NAME include_order
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_include_order.sh" "${PROJECT_SOURCE_DIR}/include")
set_tests_properties(include_order PROPERTIES TIMEOUT 60)

if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
  add_test(NAME mistakes COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.sh"
                                 "${CMAKE_CXX_COMPILER}" -fsyntax-only)
  set_tests_properties(mistakes PROPERTIES TIMEOUT 600)
endif()

wavetile_add_python_test(isa_report isa_report_test.py)
