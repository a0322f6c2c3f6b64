# Turns command lines and files into problems. It runs nothing.
add_library(wavetile_workload STATIC
  blas_bench.cpp cells.cpp ck_profiler.cpp command.cpp command_search.cpp conv_shape.cpp flags.cpp
  gemm_shape.cpp miopen_driver.cpp plain_text.cpp size_table.cpp text.cpp tunable_op.cpp
  workload.cpp workload_file.cpp)
target_link_libraries(wavetile_workload PUBLIC wavetile_host)
wavetile_warnings(wavetile_workload)

# The standard headers are most of each file's compile time, so they are read only once.
wavetile_unity_build(wavetile_workload)
target_compile_options(wavetile_workload PRIVATE -O1)
