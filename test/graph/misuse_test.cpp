// Each mistake gives an error that names the node or the tensor.
#include <limits>

#include "graph/harness.hpp"

namespace wavetile::graph::test {
namespace {

using Misuse = GraphTest;
constexpr ErrorCode invalid = ErrorCode::INVALID_VALUE;

TEST_F(Misuse, CallsOutOfOrder) {
    const ResidualBlock block(graph);
    const VariantPack::ByUid none;
    std::int64_t bytes = 0;
    EXPECT_TRUE(
        is_error(graph.create_execution_plans(), invalid, {"build_operation_graph", "\"conv\""}));
    EXPECT_TRUE(
        is_error(graph.execute(&handle, none, nullptr), invalid, {"build_operation_graph"}));
    EXPECT_TRUE(is_error(graph.build_operation_graph(nullptr), ErrorCode::HANDLE_ERROR, {"null"}));
    need(graph.build_operation_graph(&handle));
    EXPECT_TRUE(is_error(graph.check_support(), invalid, {"create_execution_plans", "\"conv\""}));
    EXPECT_TRUE(is_error(graph.build_plans(), invalid, {"create_execution_plans"}));
    need(graph.create_execution_plans());
    EXPECT_TRUE(is_error(graph.get_workspace_size(bytes), invalid, {"build_plans"}));
    EXPECT_TRUE(
        is_error(graph.execute(&handle, none, nullptr), invalid, {"build_plans", "\"conv\""}));
    EXPECT_TRUE(is_error(graph.execute_plan_at_index(&handle, none, nullptr, 0), invalid,
                         {"not been built"}));
    EXPECT_TRUE(is_error(graph.build_plan_at_index(99), invalid, {"99"}));
    graph.pointwise(block.y, mode(PointwiseMode::ABS).set_name("late"));
    EXPECT_TRUE(is_error(graph.build_plans(), invalid, {"has not seen node \"late\""}));
}

TEST_F(Misuse, AnOutputThatIsMarkedAfterTheErrorGetsTheIoType) {
    graph.set_io_data_type(DataType::HALF);
    const TensorPointer y =
        graph.pointwise(input("x", {4, 4}, DataType::HALF), mode(PointwiseMode::RELU_FWD));
    EXPECT_TRUE(is_error(graph.validate(), invalid, {"set_output(true)"}));
    y->set_output(true);
    need(graph.validate());
    EXPECT_EQ(y->get_data_type(), DataType::HALF);
}

TEST_F(Misuse, AFailedValidationFillsNothingIn) {
    const TensorPointer x = input("x", {4}, DataType::NOT_SET);
    const TensorPointer negated = graph.pointwise(x, mode(PointwiseMode::NEG));
    graph.pointwise(negated, input("b", {5}), mode(PointwiseMode::ADD))->set_output(true);
    EXPECT_TRUE(is_error(graph.validate(), ErrorCode::ATTRIBUTE_NOT_SET, {"data type"}));
    graph.set_io_data_type(DataType::DOUBLE);
    EXPECT_TRUE(is_error(graph.validate(), invalid, {"broadcast"}));
    x->set_dim({5});
    ASSERT_TRUE(is_good(graph.validate()));
    EXPECT_EQ(negated->get_dim(), Sizes{5});
    EXPECT_EQ(graph.description().nodes[0].compute_type, DataType::DOUBLE);
}

TEST_F(Misuse, ANumberThatIsNoEnumerator) {
    const TensorPointer x = input("x", {4});
    const auto attributes = ReductionAttributes().set_mode(static_cast<ReductionMode>(77));
    output(graph.reduction(x, attributes))->set_dim({1});
    EXPECT_TRUE(is_error(graph.validate(), invalid, {"Reduction_0", "77", "NORM2"}));
    EXPECT_TRUE(is_error(x->set_data_type(static_cast<DataType>(-1)).validate(), invalid,
                         {"\"x\"", "-1", "HALF"}));
    graph.set_intermediate_data_type(static_cast<DataType>(88));
    EXPECT_TRUE(is_error(graph.validate(), invalid, {"the graph has 88"}));
}

TEST_F(Misuse, TheLargestIntegerDoesNotWrap) {
    constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
    EXPECT_EQ(TensorAttributes(largest).get_pass_by_value<std::int64_t>(), largest);
    EXPECT_EQ(TensorAttributes(-7).get_pass_by_value<int>(), -7);
}

TEST_F(Misuse, CopiesWithNoMemory) {
    DeviceMemory memory;
    need(memory.allocate(sizeof(double)));
    EXPECT_TRUE(is_error(memory.upload(nullptr), invalid, {"null"}));
    EXPECT_TRUE(is_error(memory.download(nullptr), invalid, {"null"}));
    const DeviceMemory taker = std::move(memory);
    EXPECT_EQ(memory.bytes(), 0);  // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(taker.bytes(), sizeof(double));
}

TEST_F(Misuse, MissingPointers) {
    const ResidualBlock block(graph);
    need(graph.build(&handle));
    const Trial trial(graph);
    VariantPack::ByTensor pointers;
    for (const TensorPointer& tensor : {block.x, block.w, block.z, block.y}) {
        pointers[tensor] = trial.pointers.at(tensor->get_uid());
    }
    const auto execute = [&] { return graph.execute(&handle, pointers, nullptr); };
    EXPECT_TRUE(is_error(execute(), ErrorCode::INVALID_VARIANT_PACK, {"tensor \"b\""}));
    pointers[block.bias] = nullptr;
    EXPECT_TRUE(is_error(execute(), ErrorCode::INVALID_VARIANT_PACK, {"tensor \"b\""}));
    pointers[block.bias] = trial.pointers.at(block.bias->get_uid());
    EXPECT_TRUE(is_good(execute()));
    pointers[input("stranger", {1})] = pointers[block.x];
    EXPECT_TRUE(is_error(execute(), invalid, {"\"stranger\""}));
}

TEST_F(Misuse, MismatchedShapes) {
    const auto after = [](const std::function<void(const ResidualBlock&)>& change) {
        Graph own;
        change(ResidualBlock(own));
        return own.validate();
    };
    EXPECT_TRUE(is_error(after([](auto& block) { block.w->set_dim({16, 3, 3, 3}); }), invalid,
                         {"node \"conv\"", "tensor \"w\"", "groups"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.w->set_dim({16, 8, 9, 3}); }), invalid,
                         {"node \"conv\"", "does not fit"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.bias->set_dim({1, 15, 1, 1}); }), invalid,
                         {"node \"bias\"", "tensor \"b\"", "[1, 15, 1, 1]"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.y->set_dim({2, 16, 6, 4}); }), invalid,
                         {"node \"relu\"", "relu::OUT_0", "[2, 16, 6, 5]"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.y->set_stride({1, 1, 1, 1}); }), invalid,
                         {"relu::OUT_0", "overlap"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.x->set_stride({1}); }), invalid,
                         {"\"x\"", "strides [1]"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.x->set_dim({1LL << 40, 8, 1LL << 30, 5}); }),
                         invalid, {"\"x\"", "overflow"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.z->set_data_type(DataType::NOT_SET); }),
                         ErrorCode::ATTRIBUTE_NOT_SET, {"\"z\"", "data type"}));
    EXPECT_TRUE(is_error(after([](auto& block) { block.z->set_is_virtual(true); }), invalid,
                         {"\"z\"", "no node writes"}));
    EXPECT_TRUE(
        is_error(after([](auto& block) { block.y->set_output(false); }), invalid, {"set_output"}));
    EXPECT_TRUE(
        is_error(after([](auto& block) { block.x->set_uid(block.w->set_uid(7).get_uid()); }),
                 invalid, {"\"x\"", "\"w\"", "uid 7"}));

    output(graph.matmul(input("a", {2, 3}), input("b", {4, 5}),
                        MatmulAttributes().set_name("product")));
    EXPECT_TRUE(is_error(graph.validate(), invalid, {"\"product\"", "[2, 3]", "[4, 5]"}));
}

TEST_F(Misuse, MissingSettings) {
    const auto with = [](const std::function<TensorPointer(Graph&, const TensorPointer&)>& add) {
        Graph own;
        output(add(own, input("x", {1, 1, 4, 4})));
        return own.validate();
    };
    constexpr ErrorCode unset = ErrorCode::ATTRIBUTE_NOT_SET;
    EXPECT_TRUE(is_error(with([](Graph& own, auto& x) { return own.conv_fprop(x, x, {}); }), unset,
                         {"ConvolutionFprop_0", "padding"}));
    EXPECT_TRUE(
        is_error(with([](Graph& own, auto& x) { return own.conv_fprop(x, nullptr, padded_by(0)); }),
                 unset, {"ConvolutionFprop_0", "input w"}));
    EXPECT_TRUE(is_error(with([](Graph& own, auto& x) { return own.pointwise(x, {}); }), unset,
                         {"Pointwise_0", "mode"}));
    EXPECT_TRUE(is_error(
        with([](Graph& own, auto& x) { return own.pointwise(x, mode(PointwiseMode::ADD)); }),
        invalid, {"Pointwise_0", "ADD takes 2"}));
    EXPECT_TRUE(is_error(with([](Graph& own, auto& x) { return own.rmsnorm(x, x, {})[0]; }), unset,
                         {"RMSNorm_0", "epsilon"}));
}

TEST_F(Misuse, ACycle) {
    const TensorPointer loop = input("loop", {4, 1});
    const TensorPointer y = graph.pointwise(loop, mode(PointwiseMode::ABS).set_name("first"));
    output(graph.pointwise(y, mode(PointwiseMode::NEG).set_name("after")));
    graph.reduction(y, loop, ReductionAttributes().set_mode(ReductionMode::ADD).set_name("second"));
    const Error error = graph.validate();
    EXPECT_TRUE(is_error(error, invalid, {"cycle"}));
    EXPECT_THAT(error.err_msg, testing::ContainsRegex("node \"(first|second)\""));
}

TEST_F(Misuse, KnobsOutOfRange) {
    const ResidualBlock block(graph);
    need(graph.build_operation_graph(&handle));
    const auto with = [&](const KnobSetting& setting, const char* engine = engines::fused) {
        return graph.create_execution_plan_ext(engine_id(engine), {setting});
    };
    EXPECT_TRUE(is_error(with({knobs::split_k, 1000}), invalid,
                         {"\"conv\"", knobs::split_k, "1000", "0 to 256"}));
    EXPECT_TRUE(
        is_error(with({knobs::benchmarking, 0.5}), invalid, {knobs::benchmarking, "an integer"}));
    EXPECT_TRUE(
        is_error(with({knobs::instance, "fastest"}), invalid, {knobs::instance, "\"fastest\""}));
    EXPECT_TRUE(is_error(with({knobs::workspace_limit, 16}, engines::unfused), invalid,
                         {knobs::workspace_limit}));
    EXPECT_TRUE(is_error(with({knobs::split_k, 1}, "NOBODY"), invalid, {"no engine"}));
}

TEST_F(Misuse, ATypeThatNoKernelTakes) {
    output(graph.pointwise(input("packed", {8}, DataType::INT4),
                           mode(PointwiseMode::ABS).set_name("abs")));
    EXPECT_TRUE(is_error(graph.is_supported_ext(&handle), ErrorCode::GRAPH_NOT_SUPPORTED,
                         {"\"abs\"", "\"packed\"", "INT4"}));
}

}  // namespace
}  // namespace wavetile::graph::test
