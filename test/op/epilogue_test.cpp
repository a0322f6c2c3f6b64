// Fused epilogues: the stock ones, chains of them, and users' own.
#include <cmath>

#include "op/harness.hpp"
#include "wavetile/conv.hpp"
#include "wavetile/epilogues.hpp"
#include "wavetile/gemm.hpp"

namespace wavetile::test {

/// As a user would write it: the input's type is deduced.
struct BiasRelu {
    WAVETILE_DEVICE float operator()(float sum, float bias) const { return max(sum + bias, 0.F); }
};

struct AddCoordinates {
    WAVETILE_DEVICE float operator()(float sum, Where where) const {
        return sum + static_cast<float>(where.batch * 1000 + where.row * 3 - where.column * 7);
    }
};

namespace {

using reference::Coordinates;
using reference::Expected;

/// A further input, with random values.
template <class T>
struct Input {
    explicit Input(Long count, Long first = 0)
        : host(values(count + first)), on_device(host), shift(first) {}

    static std::vector<T> values(Long count) {
        std::vector<T> host(count);
        reference::fill(host.data(), count, random_values(reference::element_type<T>, count));
        return host;
    }
    const T* data() const { return on_device.data() + shift; }
    double operator[](Long index) const { return static_cast<SumOf<T>>(host[shift + index]); }

    std::vector<T> host;
    DeviceVector<T> on_device;
    Long shift;
};

template <class Operation, Number InputType>
Case fused_gemm(const GemmProblem& problem, GemmOrders orders, auto complete,
                const reference::HostEpilogue& epilogue) {
    Case tested = make_case<Operation, InputType>(
        "gemm " + describe(problem), problem, [=] { return reference::gemm(problem, orders); },
        complete);
    tested.epilogue = epilogue;
    return tested;
}

constexpr MatrixOrder rows = MatrixOrder::row_major;
constexpr MatrixOrder columns = MatrixOrder::column_major;

TEST(Epilogue, AlphaAndBetaFollowBlas) {
    using Operation = Gemm<bf16, RowMajor, ColumnMajor, RowMajor, Tiling{}, AlphaBeta<>>;
    const auto with = [](const GemmProblem& problem, AlphaBeta<> factors, const Input<bf16>* c) {
        return fused_gemm<Operation, bf16>(
            problem, {rows, columns, rows},
            [=](auto a, auto b, auto d) {
                return Operation::Tensors{
                    a, b, d, {like_output<bf16>(c != nullptr ? c->data() : d)}, factors};
            },
            [=](double sum, const Coordinates& at) {
                const double old =
                    c != nullptr ? (*c)[(at[0] * problem.m + at[1]) * problem.n + at[2]] : 0;
                return Expected{.value = factors.alpha * sum + factors.beta * old,
                                .gain = factors.alpha,
                                .error = 1e-6};
            });
    };
    const GemmProblem problem{.m = 136, .n = 72, .k = 200, .batch = 2};
    for (const Long shift : {0, 1}) {
        const Input<bf16> c(problem.batch * problem.m * problem.n, shift);
        EXPECT_TRUE(passes_on_every_instance(with(problem, {.alpha = 0.5F, .beta = -3}, &c),
                                             Operation::instances()));
    }
    // C is the output, which starts as NaN. The second is a problem from another library's bug
    // list.
    EXPECT_TRUE(
        passes_on_every_instance(with(problem, {.alpha = 2}, nullptr), Operation::instances()));
    const bool is_small = device().is_emulated;
    Trial reported(
        with({.m = 546, .n = is_small ? 128 : 9728, .k = is_small ? 256 : 2560}, {}, nullptr));
    EXPECT_TRUE(reported.passes_planned({.split = Split::split_k, .parts = 4}));
}

TEST(Epilogue, AnInputMayBeTheOutputItself) {
    using Operation = Gemm<bf16, RowMajor, ColumnMajor, RowMajor, Tiling{}, AlphaBeta<>>;
    const std::vector<bf16> ones(64 * 64, bf16(1));
    const DeviceVector<bf16> operand(ones), d(ones);
    for (int round = 0; round < 2; ++round) {
        require(Operation::run({.m = 64, .n = 64, .k = 16}, {operand.data(),
                                                             operand.data(),
                                                             d.data(),
                                                             {like_output(d.data())},
                                                             {.alpha = 1, .beta = 2}}));
    }
    for (const bf16 value : d.download()) ASSERT_EQ(float{value}, 16 + 2 * (16 + 2 * 1));

    EXPECT_TRUE(is_ok(Operation::run(
        {.m = 8, .n = 8, .k = 8},
        {operand.data(), operand.data(), d.data(), {like_output<bf16>(nullptr)}, {.beta = 0}})));
    EXPECT_TRUE(fails_with(
        Operation::run(
            {.m = 8, .n = 8, .k = 8},
            {operand.data(), operand.data(), d.data(), {like_output<bf16>(nullptr)}, {.beta = 1}}),
        StatusCode::invalid_argument, "inputs[0] is null"));
}

TEST(Epilogue, ABroadcastBiasWhenMDiffersFromN) {
    // Column-major, so the kernel's rows are the user's columns.
    using Operation = Gemm<f16, RowMajor, RowMajor, ColumnMajor, Tiling{}, BiasRelu>;
    const GemmProblem problem{.m = 128, .n = 256, .k = 64};
    const Input<f16> bias(256);
    for (const bool by_row : {false, true}) {
        const Case tested = fused_gemm<Operation, f16>(
            problem, {rows, rows, columns},
            [&](auto a, auto b, auto d) {
                return Operation::Tensors{
                    a, b, d, {by_row ? per_row(bias.data()) : per_column(bias.data())}};
            },
            [&](double sum, const Coordinates& at) {
                return Expected{std::max(sum + bias[at[by_row ? 1 : 2]], 0.0)};
            });
        EXPECT_TRUE(passes_on_every_instance(tested, Operation::instances()));
    }
}

TEST(Epilogue, EightBitFloatsWithScales) {
    using Scaled = Chain<ScaleBy<>, ScaleBy<>, ScaleBy<>, Scale<>, Clamp<>>;
    using Operation =
        Gemm<Types<e4m3, e4m3>, RowMajor, ColumnMajor, RowMajor, Tiling{.m = 128, .n = 64}, Scaled>;
    const GemmProblem problem{.m = 150, .n = 72, .k = 272};
    const Input<float> of_rows(problem.m), of_columns(problem.n), of_all(1);
    EXPECT_TRUE(passes(fused_gemm<Operation, e4m3>(
        problem, {rows, columns, rows},
        [&](auto a, auto b, auto d) {
            return Operation::Tensors{
                a,
                b,
                d,
                {per_row(of_rows.data()), per_column(of_columns.data()), scalar(of_all.data())},
                {{}, {}, {}, {30}, {-20, 50}}};
        },
        [&](double sum, const Coordinates& at) {
            const double scale = of_rows[at[1]] * of_columns[at[2]] * of_all[0] * 30;
            return Expected{.value = std::clamp(sum * scale, -20.0, 50.0), .gain = scale};
        })));
}

TEST(Epilogue, IntegersAreRequantised) {
    using Operation = Gemm<Types<i8, i8>, RowMajor, ColumnMajor, RowMajor, Tiling{.m = 64, .n = 64},
                           Chain<Bias<i32>, Scale<>>>;
    const Input<i32> bias(40);
    // A power of two keeps the arithmetic exact, so ties and saturation must come out to the bit.
    EXPECT_TRUE(passes(fused_gemm<Operation, i8>(
        {.m = 70, .n = 40, .k = 64}, {rows, columns, rows},
        [&](auto a, auto b, auto d) {
            return Operation::Tensors{a, b, d, {per_column(bias.data())}, {{}, {0x1p-9F}}};
        },
        [&](double sum, const Coordinates& at) {
            return Expected{.value = (sum + bias[at[2]]) / 512, .gain = 0};
        })));
}

constexpr ConvProblem<2> layer{.batch = 2,
                               .in_channels = 32,
                               .out_channels = 48,
                               .groups = 2,
                               .input = {9, 8},
                               .filter = {3, 3},
                               .stride = {2, 1},
                               .pad_before = {1, 1},
                               .pad_after = {1, 1}};

TEST(Epilogue, BiasResidualAndGeluAfterAConvolution) {
    using Operation = ConvForward<f16, Nchw, Tiling{}, Chain<Bias<float>, Residual<>, Gelu>>;
    const auto definition = [] {
        return reference::convolution(layer, ConvDirection::forward, Nchw::order);
    };
    const reference::Shape output = definition().output;
    const Input<float> bias(layer.out_channels);
    const Input<f16> residual(output.span());
    Case tested =
        make_case<Operation, f16>("forward", layer, definition, [&](auto x, auto w, auto y) {
            return Operation::Tensors{
                x, w, y, {per_channel(bias.data()), like_output(residual.data())}};
        });
    tested.epilogue = [&](double sum, const Coordinates& at) {
        const double x = sum + bias[at[1]] + residual[output.offset_of(at)];
        return Expected{
            .value = x * std::erfc(-x / std::sqrt(2.0)) / 2, .gain = 1.13, .error = 1e-6};
    };
    EXPECT_TRUE(passes_on_every_instance(tested, Operation::instances()));
}

TEST(Epilogue, CoordinatesAreTheOutputsEvenAcrossPhasesAndGroups) {
    using Operation =
        ConvBackwardData<Types<f16, f32>, Nhwc, Tiling{}, Chain<Relu, AddCoordinates>>;
    Case tested = make_case<Operation, f16>("backward data", layer, [] {
        return reference::convolution(layer, ConvDirection::backward_data, Nhwc::order);
    });
    tested.epilogue = [](double sum, const Coordinates& at) {
        return Expected{
            std::max(sum, 0.0) +
            static_cast<double>(at[0] * 1000 + (at[2] * layer.input[1] + at[3]) * 3 - at[1] * 7)};
    };
    EXPECT_TRUE(passes_on_every_instance(tested, Operation::instances()));
}

}  // namespace
}  // namespace wavetile::test
