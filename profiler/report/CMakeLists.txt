# The profiler's CSV, JSON and HTML reports, and its progress line.
add_library(wavetile_report STATIC
  csv.cpp figures.cpp html.cpp json.cpp output_file.cpp progress.cpp roofline.cpp text.cpp)
target_include_directories(wavetile_report PUBLIC "${PROJECT_SOURCE_DIR}/profiler")
target_link_libraries(wavetile_report
  PUBLIC wavetile::wavetile PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
# A report is written once a run, so optimising would cost more than it saves. One unity file parses
# the libraries' headers once.
target_compile_options(wavetile_report PRIVATE -O0)
wavetile_unity_build(wavetile_report)
wavetile_warnings(wavetile_report)
