# What `--capture` does. Only the emulator can record launches.
add_library(wavetile_capture STATIC capture.cpp code_object.cpp recording.cpp)
target_link_libraries(wavetile_capture PUBLIC wavetile_host PRIVATE fmt::fmt-header-only)
# A capture spends its time in the online compiler, so optimising this would gain nothing.
wavetile_unity_build(wavetile_capture)
target_compile_options(wavetile_capture PRIVATE -O0)
wavetile_warnings(wavetile_capture)
