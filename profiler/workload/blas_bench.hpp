// The GEMM command lines of rocblas-bench and hipblaslt-bench.
#pragma once

#include <span>
#include <string>

#include "workload/request.hpp"

namespace wavetile::profiler {

// `program` is `rocblas_bench` or `hipblaslt_bench`.
Request parse_blas_bench(Program program, std::span<const std::string> words);
std::string blas_bench_usage(Program program);

}  // namespace wavetile::profiler
