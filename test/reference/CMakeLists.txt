wavetile_add_test(reference_test SOURCES definition_test.cpp fill_test.cpp verify_test.cpp)
