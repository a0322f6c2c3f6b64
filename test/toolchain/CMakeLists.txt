# The other checks here need the GPU compilers, so .ci/run calls them.
add_test(NAME include_order
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_include_order.sh" "${PROJECT_SOURCE_DIR}/include")
set_tests_properties(include_order PROPERTIES TIMEOUT 60)

if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator")
    add_test(NAME mistakes COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.sh"
                                   "${CMAKE_CXX_COMPILER}" -fsyntax-only)
    set_tests_properties(mistakes PROPERTIES TIMEOUT 600)
endif()

find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_Interpreter_FOUND)
    add_test(NAME isa_report
             COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/isa_report_test.py")
    set_tests_properties(isa_report PROPERTIES
                         TIMEOUT 60 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/script")
else()
    add_test(NAME isa_report COMMAND "${CMAKE_COMMAND}" -E echo "Python 3.11 is missing")
    set_tests_properties(isa_report PROPERTIES SKIP_REGULAR_EXPRESSION "is missing")
endif()
