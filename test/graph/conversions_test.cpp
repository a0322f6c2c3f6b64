// Types and layouts that the kernels do not take as they are, and the passes that a norm falls back
// on. Each needs kernels of its own, so these are slow.
#include "graph/harness.hpp"

namespace wavetile::graph::test {
namespace {

using Conversions = GraphTest;

TEST_F(Conversions, MatmulInEveryType) {
    for (const DataType type :
         {DataType::BFLOAT16, DataType::DOUBLE, DataType::INT8, DataType::UINT8, DataType::INT32,
          DataType::FP8_E4M3, DataType::FP8_E5M2_FNUZ}) {
        const TensorPointer product =
            graph.matmul(input("a", {5, 19}, type), input("b", {19, 7}, type),
                         MatmulAttributes().set_name(name_of(type)));
        output(product, type == DataType::INT8    ? DataType::INT32
                        : type == DataType::UINT8 ? type
                                                  : DataType::FLOAT);
    }
    EXPECT_TRUE(builds_and_runs());
}

TEST_F(Conversions, MatmulBatchesThatBroadcastOrDivide) {
    const auto matrices = [](const Sizes& dims) {
        return input("m", dims, DataType::FLOAT, Layout::row_major);
    };
    output(graph.matmul(matrices({3, 1, 4, 5}), matrices({1, 2, 5, 6}), {}));
    output(graph.matmul(matrices({2, 4, 5}), matrices({6, 5, 3}), {}));
    // Neither side of the matrices is dense here.
    output(graph.matmul(input("a", {2, 3, 4, 5}), input("b", {5, 6}, DataType::HALF), {}))
        ->set_stride({72, 1, 18, 3});
    EXPECT_TRUE(builds_and_runs());
}

TEST_F(Conversions, ConvolutionsOfOneAndThreeAxes) {
    const auto windows = [](std::size_t axes) {
        return ConvFpropAttributes()
            .set_padding(Sizes(axes, 1))
            .set_stride(Sizes(axes, 2))
            .set_dilation(Sizes(axes, 1));
    };
    output(graph.conv_fprop(input("x", {2, 3, 11}), input("w", {4, 3, 3}, DataType::HALF),
                            windows(1)));
    const TensorPointer y =
        graph.conv_fprop(input("x", {1, 2, 4, 5, 3}), input("w", {3, 2, 2, 3, 1}), windows(3));
    // No strides by batch, row and column can say this, so it is not an epilogue.
    output(graph.pointwise(y, input("row", {3, 1}), mode(PointwiseMode::ADD)));
    EXPECT_TRUE(builds_and_runs());
}

TEST_F(Conversions, NormsWithMixedTypesAndGaps) {
    const TensorPointer x = input("x", {3, 4, 2, 5}, DataType::HALF),
                        dy = input("dy", x->get_dim(), DataType::HALF);
    x->set_stride({200, 1, 50, 8});
    const TensorPointer channels = input("scale", {1, 4, 1, 1}, DataType::HALF);
    const auto trained = graph.batchnorm(x, channels, channels,
                                         BatchnormAttributes().set_epsilon(input("positive", {1})));
    output(trained[0], DataType::BFLOAT16);
    output(trained[1], DataType::HALF);
    for (const TensorPointer& gradient : graph.batchnorm_backward(dy, x, channels, {})) {
        output(gradient, DataType::HALF);
    }

    const TensorPointer scale = input("scale", {2, 5}, DataType::BFLOAT16);
    const auto training = LayernormAttributes().set_forward_phase(NormFwdPhase::TRAINING);
    for (const TensorPointer& epsilon : {Graph::tensor(0.1F), input("positive", {1})}) {
        for (const TensorPointer& result :
             graph.layernorm(x, scale, scale, LayernormAttributes(training).set_epsilon(epsilon))) {
            output(result, DataType::HALF);
        }
    }
    for (const TensorPointer& gradient : graph.layernorm_backward(dy, x, scale, {})) {
        output(gradient, DataType::HALF);
    }
    EXPECT_TRUE(builds_and_runs());
}

TEST_F(Conversions, LongGroupsAreSharedThroughTheWorkspace) {
    output(graph.reduction(input("x", {40, 2000}, DataType::INT8),
                           ReductionAttributes().set_mode(ReductionMode::ADD)),
           DataType::INT32)
        ->set_dim({1, 1});
    ASSERT_TRUE(builds_and_runs());
    // The reduction lies between two conversions.
    EXPECT_GT(plan_of(graph).kernels.at(1).launches, 1);
}

TEST_F(Conversions, ResamplingOfOneAndThreeAxes) {
    for (const Sizes& dims : {Sizes{2, 3, 9}, Sizes{1, 2, 4, 5, 3}}) {
        const auto with_windows = [axes = dims.size() - 2](auto attributes) {
            return attributes.set_resample_mode(ResampleMode::MAXPOOL)
                .set_padding_mode(PaddingMode::NEG_INF_PAD)
                .set_window(Sizes(axes, 2))
                .set_stride(Sizes(axes, 1))
                .set_padding(Sizes(axes, 1));
        };
        const auto [y, index] =
            graph.resample(input("x", dims, DataType::HALF),
                           with_windows(ResampleFwdAttributes()).set_generate_index(true));
        output(graph.resample_bwd(output(y), with_windows(ResampleBwdAttributes()), index));
    }
    EXPECT_TRUE(builds_and_runs());
}

TEST_F(Conversions, OperandsThatAreDeclaredLessAligned) {
    const ResidualBlock block(graph);
    ASSERT_TRUE(is_good(graph.build(&handle)));
    Trial trial(graph);
    VariantPack::ByUid shifted = trial.pointers;
    void*& x = shifted.at(block.x->get_uid());
    x = static_cast<char*>(x) + 2;
    EXPECT_TRUE(is_error(graph.execute(&handle, shifted, nullptr),
                         ErrorCode::GRAPH_EXECUTION_FAILED,
                         {"\"conv\"", "\"x\"", "set_alignment"}));
    block.x->set_alignment(2);
    EXPECT_TRUE(builds_and_runs());
}

}  // namespace
}  // namespace wavetile::graph::test
