# The other checks here need the GPU compilers, so .ci/run calls them.
add_test(NAME layers
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh" "${PROJECT_SOURCE_DIR}/include")
set_tests_properties(layers PROPERTIES TIMEOUT 60)
