// Turns a matrix product's arguments into the library's problem, with a row-major D.
#include "workload/gemm_shape.hpp"

#include <utility>

#include "host/failure.hpp"
#include "wavetile/problem/gemm_validation.hpp"

namespace wavetile::profiler {

GemmWorkload gemm_workload(const GemmShape& shape, const ElementTypes& types) {
    std::vector<Renaming> renamings;
    const auto take = [&](const char* field, const Argument& argument) {
        if (!argument.name.empty()) {
            renamings.push_back({.field = field, .argument = argument.name});
        }
        return argument.value;
    };
    // Logs give a lone matrix a batch stride of 0, or of whatever was at hand.
    const auto take_batch_stride = [&](const char* field, const MatrixShape& matrix) {
        return shape.batch.value > 1 ? take(field, matrix.batch_stride) : packed_stride;
    };
    GemmProblem problem{.m = take("m", shape.m),
                        .n = take("n", shape.n),
                        .k = take("k", shape.k),
                        .lda = take("lda", shape.a.leading),
                        .ldb = take("ldb", shape.b.leading),
                        .ldd = take("ldd", shape.d.leading),
                        .batch = take("batch", shape.batch),
                        .batch_stride_a = take_batch_stride("batch_stride_a", shape.a),
                        .batch_stride_b = take_batch_stride("batch_stride_b", shape.b),
                        .batch_stride_d = take_batch_stride("batch_stride_d", shape.d)};
    check(validate(problem, {shape.a.order, shape.b.order, shape.d.order}), renamings);

    GemmWorkload gemm{.a_order = shape.a.order, .b_order = shape.b.order, .types = types};
    if (shape.d.order == MatrixOrder::column_major) {
        // The transpose of A * B is the transpose of B times the transpose of A.
        std::swap(problem.m, problem.n);
        std::swap(problem.lda, problem.ldb);
        std::swap(problem.batch_stride_a, problem.batch_stride_b);
        gemm.a_order = detail::transposed(shape.b.order);
        gemm.b_order = detail::transposed(shape.a.order);
    }
    gemm.problem = problem;
    check_valid(gemm);
    return gemm;
}

}  // namespace wavetile::profiler
