#include "layers/cases.hpp"

#include <numeric>

#include "layers/tensor.hpp"

namespace wavetile::test {

namespace {

constexpr auto first = ChannelOrder::channels_first;
constexpr auto last = ChannelOrder::channels_last;

}  // namespace

TensorShape random_layout(Random& random, TensorShape shape) {
    std::vector<int> order(shape.rank);
    std::iota(order.begin(), order.end(), 0);
    for (int i = shape.rank - 1; i > 0; --i) std::swap(order[i], order[random.between(0, i)]);
    Long stride = 1;
    for (const int axis : order) {
        shape.strides[axis] = stride;
        stride *= shape.lengths[axis];
        if (random.one_in(4)) stride += random.among({1, 8});
    }
    return shape;
}

TensorShape random_shape(Random& random) {
    TensorShape shape{.rank = static_cast<int>(random.between(1, max_tensor_rank))};
    Long size = 1;
    for (int axis = 0; axis < shape.rank; ++axis) {
        shape.lengths[axis] =
            size > 500 ? random.between(1, 2) : random.among({1, 2, 3, 8, 13, 16});
        size *= shape.lengths[axis];
    }
    return random_layout(random, shape);
}

std::vector<GroupCase> group_cases() {
    const auto packed = TensorShape::packed;
    std::vector<GroupCase> cases{
        {"a few rows", packed({5, 64}), {1}},
        {"many short rows", packed({1100, 24}), {1}},
        {"rows that fill no block", packed({37, 776}), {1}},
        {.name = "rows with no workspace",
         .shape = packed({9, 776}),
         .axes = {1},
         .has_workspace = false},
        {"rows that fill a large block", packed({5, 8192}), {1}},
        {"rows of odd length", packed({3, 1001}), {1}},
        {"rows that a large block holds", packed({2, 12288}), {1}},
        {"a row that fills a large block's registers", packed({1, 32768}), {1}},
        {.name = "a row that is read twice",
         .shape = packed({1, 40000}),
         .axes = {1},
         .has_workspace = false},
        {"a row that blocks share", packed({150000}), {0}},
        {"odd rows that blocks share", packed({2, 40001}), {1}},
        {.name = "misaligned rows", .shape = packed({4, 64}), .axes = {1}, .shift = 1},
        {"columns", packed({100, 72}), {0}},
        {"columns that a few lanes share", packed({12, 4096}), {0}},
        {"columns that a large block holds", packed({2, 250, 72}), {1}},
        {"columns that only a large block holds", packed({300, 64}), {0}},
        {"columns that are read twice", packed({600, 64}), {0}},
        {"an odd number of columns", packed({37, 13}), {0}},
        {.name = "long columns", .shape = packed({3000, 16}), .axes = {0}, .has_workspace = false},
        {"columns that blocks share", packed({9000, 16}), {0}},
        {"odd columns that blocks share", packed({9000, 3}), {0}},
        {"a middle axis", packed({3, 10, 16}), {1}},
        {"all but a middle axis", packed({4, 3, 6, 8}), {0, 2, 3}},
        {"short pieces that blocks share", packed({33, 8, 5}), {0, 2}},
        {.name = "short pieces with no workspace",
         .shape = packed({33, 8, 5}),
         .axes = {0, 2},
         .has_workspace = false},
        {.name = "misaligned short pieces",
         .shape = packed({33, 8, 5}),
         .axes = {0, 2},
         .shift = 1},
        {"channels last", TensorShape::images({2, 16, 3, 5}, last), {1}},
        {"no axis", packed({4, 8}), {}},
        {"a scalar", TensorShape{}, {}},
        {"no groups", packed({0, 8}), {1}},
        {"empty groups", packed({3, 0}), {1}},
    };
    Random random(1);
    for (int i = 0; i < 12; ++i) {
        GroupCase next{.shape = random_shape(random)};
        next.name = text_of(next.shape) + ", axes";
        for (int axis = 0; axis < next.shape.rank; ++axis) {
            if (random.one_in(2)) continue;
            next.axes.add(axis);
            next.name += ' ' + std::to_string(axis);
        }
        if (random.one_in(2)) next.output_strides = random_layout(random, next.shape).strides;
        cases.push_back(next);
    }
    return cases;
}

std::vector<BatchNormProblem> batch_norm_cases() {
    std::vector<BatchNormProblem> cases;
    for (const ChannelOrder order : {first, last}) {
        for (const auto mode : {BatchNormMode::spatial, BatchNormMode::per_activation}) {
            cases.push_back({TensorShape::images({6, 16, 4, 6}, order), mode});
            cases.push_back({TensorShape::images({5, 3, 7, 3}, order), mode, 1e-3F, 1});
        }
        // Blocks share these channels.
        cases.push_back({TensorShape::images({9, 8, 32, 32}, order)});
        cases.push_back({TensorShape::images({2, 8, 3, 2, 4}, order)});
    }
    cases.push_back({TensorShape::packed({70, 2, 32, 32})});
    // Lanes take these images' pixels as columns. Blocks share the second's.
    cases.push_back({TensorShape::packed({35, 24, 7, 7})});
    cases.push_back({TensorShape::packed({2100, 4, 2, 3})});
    cases.push_back({TensorShape::packed({1, 8})});
    cases.push_back({.shape = TensorShape::images({3, 8, 2, 4}, first),
                     .output_strides = TensorShape::images({3, 8, 2, 4}, last).strides});
    return cases;
}

std::vector<PoolProblem<2>> pool_cases() {
    std::vector<PoolProblem<2>> cases;
    Random random(2);
    for (const auto mode : {PoolMode::max, PoolMode::average, PoolMode::average_with_padding}) {
        for (const ChannelOrder order : {first, last}) {
            // Batch, channels, order, mode, input, window, stride, and padding before and after.
            cases.push_back({2, 16, order, mode, {12, 13}, {3, 3}, {2, 2}, {1, 1}, {1, 2}});
            cases.push_back({3, 3, order, mode, {7, 7}, {7, 7}});
            cases.push_back({0, 8, order, mode, {4, 4}, {2, 2}});
            // With channels first, the usual windows' kernel needs the planes in aligned pieces.
            const Long usual_channels = order == first ? 64 : 8;
            // Blocks start in the middle of planes; a row fills a block, backward and then forward;
            // and a row is too long.
            cases.push_back(
                {1, usual_channels, order, mode, {19, 37}, {3, 3}, {2, 2}, {2, 0}, {0, 1}});
            for (const Long columns : {368, 504, 544}) {
                cases.push_back({1, 8, order, mode, {4, columns}, {2, 2}, {2, 2}});
            }
            for (int i = 0; i < 24; ++i) {
                // These have a kernel of their own.
                const bool is_usual = i % 2 == 0;
                PoolProblem<2> next{random.between(1, 3),
                                    is_usual ? usual_channels : random.among({1, 5, 8}), order,
                                    mode};
                for (int axis = 0; axis < 2; ++axis) {
                    next.window[axis] = is_usual ? random.between(2, 3) : random.between(1, 4);
                    next.stride[axis] = is_usual && i > 4 ? 2 : random.between(1, 4);
                    next.pad_before[axis] = random.between(0, next.window[axis] - 1);
                    next.pad_after[axis] = random.between(0, next.window[axis] - 1);
                    next.input[axis] = next.window[axis] + random.between(0, 7);
                }
                cases.push_back(next);
            }
        }
    }
    return cases;
}

std::vector<LrnProblem> lrn_cases() {
    std::vector<LrnProblem> cases;
    for (const auto region : {LrnRegion::across_channels, LrnRegion::within_channel}) {
        for (const ChannelOrder order : {first, last}) {
            // Batch, channels, order, image, region, size, alpha, beta and k.
            cases.push_back({2, 8, order, {4, 6}, region, 5, 1.5F, 0.75F, 2});
            cases.push_back({3, 7, order, {3, 5}, region, 4, 0.5F, 0.5F, 1});
            cases.push_back({1, 2, order, {1, 2}, region, 7});
            cases.push_back({2, 7, order, {10, 14}, region, 4, 0.5F, 0.75F, 1});
            cases.push_back({2, 12, order, {1, 4}, region, 2, 0.5F, 0.75F, 1});
        }
    }
    return cases;
}

}  // namespace wavetile::test
