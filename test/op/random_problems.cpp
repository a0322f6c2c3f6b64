#include "op/random_problems.hpp"

#include <algorithm>

namespace wavetile::test {

namespace {

/// In multiplications, which keeps a problem to milliseconds on the emulator.
constexpr double most_work = 6e6;

/// A multiple of `grain`.
Long random_length(Random& random, Long grain, Long longest) {
    return grain * random.between(1, std::max<Long>(longest / grain, 1));
}

/// With gaps, and now and then with the dimensions nested in any order.
Array<Long, 5> random_strides(Random& random, const ConvProblem<3>::Tensor& packed, Long grain) {
    Array<int, 5> nesting{0, 1, 2, 3, 4};
    std::ranges::sort(nesting, {}, [&](int dimension) {
        return std::pair(packed.strides[dimension], dimension);
    });
    if (random.one_in(3)) {
        std::swap(nesting[static_cast<int>(random.between(0, 4))],
                  nesting[static_cast<int>(random.between(0, 4))]);
    }
    Array<Long, 5> strides{};
    Long next = grain == 1 && random.one_in(4) ? 2 : 1;
    for (const int dimension : nesting) {
        strides[dimension] = next;
        next *= packed.lengths[dimension];
        if (packed.lengths[dimension] > 1 && random.one_in(2)) next += grain * random.between(1, 2);
    }
    return strides;
}

void randomize_axis(Random& random, ConvProblem<3>& problem, int axis, Long longest) {
    problem.filter[axis] = random.among<Long>({1, 1, 2, 3, 3, 3, 4, 5});
    problem.stride[axis] = random.among<Long>({1, 1, 1, 1, 2, 2, 3, 4, 9});
    problem.dilation[axis] = random.among<Long>({1, 1, 1, 2, 3});
    if (!random.one_in(3)) {
        problem.pad_before[axis] = random.between(0, 3);
        problem.pad_after[axis] = random.between(0, 3);
    }
    const Long reach = problem.dilation[axis] * (problem.filter[axis] - 1) + 1;
    const Long shortest =
        std::max<Long>(reach - problem.pad_before[axis] - problem.pad_after[axis], 1);
    problem.input[axis] = shortest + random.between(0, longest);
}

ConvProblem<3> draw_convolution(Random& random, int rank) {
    const Long grain = random.among<Long>({1, 1, 1, 8, 16, 16, 64});
    ConvProblem<3> problem{.batch = random.between(1, 5),
                           .groups = random.among<Long>({1, 1, 1, 1, 2, 3, 7}),
                           .input = {1, 1, 1},
                           .filter = {1, 1, 1},
                           .flip_filter = random.one_in(4)};
    const Long most_channels = random.one_in(4) ? 300 : 80;
    problem.in_channels =
        problem.groups * random_length(random, grain, most_channels / problem.groups);
    problem.out_channels =
        problem.groups * random_length(random, grain, most_channels / problem.groups);
    if (grain == 1 && random.one_in(4)) {
        problem.in_channels = problem.groups = random.between(2, 9);
        problem.out_channels = problem.groups * random.between(1, 2);
    }
    for (int axis = 3 - rank; axis < 3; ++axis) {
        randomize_axis(random, problem, axis, rank == 1 ? 150 : rank == 2 ? 17 : 6);
    }
    return problem;
}

/// Each phase of backward data is a launch, whose every group is at least a block.
Long least_blocks(const ConvProblem<3>& problem) {
    Long blocks = problem.groups;
    for (int axis = 0; axis < 3; ++axis) {
        blocks *= std::min(problem.stride[axis], problem.input[axis]);
    }
    return blocks;
}

}  // namespace

ConvProblem<3> random_convolution(Random& random, int rank, ChannelOrder order) {
    ConvProblem<3> problem = draw_convolution(random, rank);
    while (problem.flops() / 2 > most_work || least_blocks(problem) > 30) {
        problem = draw_convolution(random, rank);
    }

    const Long grain = problem.in_channels % 8 == 0 ? 16 : 1;
    if (random.one_in(4)) {
        problem.input_strides = random_strides(random, problem.input_tensor(order), grain);
    }
    if (random.one_in(4)) {
        problem.filter_strides = random_strides(random, problem.filter_tensor(order), grain);
    }
    if (random.one_in(4)) {
        problem.output_strides = random_strides(random, problem.output_tensor(order), grain);
    }
    return problem;
}

GemmProblem random_gemm(Random& random, const GemmOrders& orders) {
    const Long grain = random.among<Long>({1, 1, 16, 16});
    GemmProblem problem;
    do {
        const auto length = [&] {
            return random_length(random, grain, random.among<Long>({3, 70, 300, 600}));
        };
        problem = {.m = length(),
                   .n = length(),
                   .k = length(),
                   .batch = random.among<Long>({1, 1, 1, 2, 5})};
    } while (problem.flops() / 2 > most_work);

    const auto spread = [&](const GemmProblem::Matrix& matrix, MatrixOrder order, Long& leading,
                            Long& batch_stride) {
        const bool by_rows = order == MatrixOrder::row_major;
        if (!random.one_in(2)) return;
        leading = round_up<Long>(by_rows ? matrix.columns : matrix.rows,
                                 random.among<Long>({grain, 16})) +
                  grain * random.between(0, 2);
        if (random.one_in(2)) {
            batch_stride =
                leading * (by_rows ? matrix.rows : matrix.columns) + grain * random.between(0, 3);
        }
    };
    spread(problem.a(orders.a), orders.a, problem.lda, problem.batch_stride_a);
    spread(problem.b(orders.b), orders.b, problem.ldb, problem.batch_stride_b);
    spread(problem.d(orders.d), orders.d, problem.ldd, problem.batch_stride_d);
    if (random.one_in(5)) (random.one_in(2) ? problem.batch_stride_a : problem.batch_stride_b) = 0;
    return problem;
}

}  // namespace wavetile::test
