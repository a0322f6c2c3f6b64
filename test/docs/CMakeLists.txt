wavetile_add_python_test(manual_code check_code.py "${PROJECT_SOURCE_DIR}")

# The manual's code that no example has. It is compiled, and not run.
if(WAVETILE_RESOLVED_BACKEND STREQUAL "emulator" AND TARGET wavetile::tune)
  add_library(manual_code OBJECT manual_code.cpp)
  target_link_libraries(manual_code PRIVATE wavetile::wavetile nlohmann_json::nlohmann_json)
  target_compile_options(manual_code PRIVATE -O0)
  wavetile_warnings(manual_code AS_A_USER)
endif()
