// A program in the style of hipDNN's samples: conv + bias + ReLU, knobs, serialisation, a plugin.
#include <hipdnn_backend.h>

#include <cmath>
#include <hipdnn_data_sdk/utilities/Tensor.hpp>
#include <hipdnn_data_sdk/utilities/Workspace.hpp>
#include <hipdnn_frontend.hpp>
#include <stdexcept>

#include "checks.hpp"

// NOLINTBEGIN(google-build-using-namespace, google-global-names-in-headers)
using namespace hipdnn_frontend;
using namespace hipdnn_data_sdk;
// NOLINTEND(google-build-using-namespace, google-global-names-in-headers)

namespace {

HIPDNN_REGISTER_ENGINE(EXAMPLE_HOST_ENGINE)  // NOLINT(readability-identifier-naming)

template <class T>
std::shared_ptr<graph::Tensor_attributes> describe(const utilities::Tensor<T>& tensor) {
    auto attributes = std::make_shared<graph::Tensor_attributes>();
    attributes->set_dim(tensor.dims())
        .set_stride(tensor.strides())
        .set_data_type(getDataTypeEnumFromType<T>());
    return attributes;
}

template <class T>
void check_convolution(utilities::Tensor<T>& x, utilities::Tensor<T>& w, utilities::Tensor<T>& bias,
                       const utilities::Tensor<T>& y) {
    const auto value = [](T element) { return static_cast<float>(element); };
    int clipped = 0;
    for (int place = 0; place < 2 * 8 * 4 * 4; ++place) {
        const int n = place / 128, k = place / 16 % 8, row = place / 4 % 4, column = place % 4;
        float sum = value(bias(0, k, 0, 0));
        for (int tap = 0; tap < 8 * 3 * 3; ++tap) {
            const int c = tap / 9, r = tap / 3 % 3, s = tap % 3;
            sum += value(x(n, c, row + r, column + s)) * value(w(k, c, r, s));
        }
        clipped += sum < 0 ? 1 : 0;
        // Half a unit in the last place of `half`, and the error of the sum.
        CHECK(std::abs(value(y.getHostValue(n, k, row, column)) - std::max(sum, 0.0F)) <=
              std::abs(sum) / 2048 + 1e-4F);
    }
    CHECK(clipped > 0 && clipped < 256);
}

template <class T>
void run_convolution(hipdnnHandle_t handle, const utilities::TensorLayout& layout) {
    utilities::Tensor<T> x({2, 8, 6, 6}, layout), w({8, 8, 3, 3}, layout);
    utilities::Tensor<T> bias(utilities::getDerivedShape({2, 8, 4, 4}), layout);
    unsigned seed = 0;
    for (auto* tensor : {&x, &w, &bias}) {
        tensor->fillWithRandomValues(static_cast<T>(-1.0F), static_cast<T>(1.0F), ++seed);
    }

    auto graph = std::make_shared<graph::Graph>();
    graph->set_io_data_type(getDataTypeEnumFromType<T>())
        .set_intermediate_data_type(DataType::FLOAT)
        .set_compute_data_type(DataType_t::FLOAT);
    const auto image = describe(x), filter = describe(w), shift = describe(bias);
    graph::ConvFpropAttributes convolution;
    convolution.set_name("conv").set_padding({0, 0}).set_stride({1, 1}).set_dilation({1, 1});
    auto result = graph->conv_fprop(image, filter, convolution);
    result =
        graph->pointwise(result, shift, graph::PointwiseAttributes().set_mode(PointwiseMode::ADD));
    result =
        graph->pointwise(result, graph::PointwiseAttributes().set_mode(PointwiseMode::RELU_FWD));
    result->set_output(true);

    CHECK_GOOD(graph->validate());
    CHECK(graph->build_plans() == ErrorCode::HIPDNN_BACKEND_ERROR);
    CHECK_GOOD(graph->build_operation_graph(handle));
    CHECK(utilities::extractStrideOrder(result->get_stride()) == layout.strideOrder);
    CHECK(graph->getTensorsByUid().count(0) == 1);

    // It is the copy that runs, with the original's uids.
    const auto [bytes, error] = graph->to_binary();
    CHECK_GOOD(error);
    graph::Graph copy;
    CHECK_GOOD(copy.from_binary(handle, bytes));
    std::vector<std::int64_t> engines;
    CHECK_GOOD(copy.get_ranked_engine_ids(engines));
    std::vector<Knob> knobs;
    CHECK_GOOD(copy.get_knobs_for_engine(engines.front(), knobs));
    CHECK(!knobs.empty() && knobs[0].valueType() == KnobValueType::INT64);
    CHECK_GOOD(copy.create_execution_plan_ext(engines.front(),
                                              {KnobSetting("global.workspace_size_limit", 0)}));
    CHECK_GOOD(copy.check_support());
    CHECK_GOOD(copy.build_plans());

    std::int64_t workspace_size = -1;
    CHECK_GOOD(copy.get_workspace_size(workspace_size));
    const utilities::Workspace workspace(static_cast<std::size_t>(workspace_size));
    utilities::Tensor<T> y(result->get_dim(), layout);
    std::unordered_map<std::int64_t, void*> pack{{image->get_uid(), x.memory().deviceData()},
                                                 {filter->get_uid(), w.memory().deviceData()},
                                                 {shift->get_uid(), bias.rawDeviceData()},
                                                 {result->get_uid(), y.rawDeviceData()}};
    CHECK_GOOD(copy.execute(handle, pack, workspace.get()));
    y.markDeviceModified();
    CHECK(y.memory().location() == utilities::MemoryLocation::DEVICE);
    CHECK(y.memory().hostData() != nullptr);
    check_convolution(x, w, bias, y);
}

void run_plugin(hipdnnHandle_t handle) {
    utilities::Tensor<float> x({3, 5}), y({3, 5});
    x.fillWithValue(1.5F);
    graph::Graph graph;
    const auto term = describe(x);
    const auto add = graph::PointwiseAttributes().set_mode(PointwiseMode::ADD);
    const auto sum = graph.pointwise(term, term, add);
    sum->set_output(true).set_data_type(DataType::FLOAT);
    CHECK_GOOD(graph.set_preferred_engine_id_ext(EXAMPLE_HOST_ENGINE_NAME).build(handle));
    std::int64_t engine = 0;
    CHECK_GOOD(graph.get_execution_plan_engine_id(engine));
    CHECK(engine == EXAMPLE_HOST_ENGINE_ID);
    std::unordered_map<std::shared_ptr<graph::TensorAttributes>, void*> pack{
        {term, x.rawDeviceData()}, {sum, y.rawDeviceData()}};
    CHECK_GOOD(graph.execute(handle, pack, nullptr));
    y.markDeviceModified();
    CHECK(y(2, 4) == 3);

    nlohmann::json json;
    CHECK_GOOD(graph.serialize(json));
    CHECK_GOOD(graph::Graph().deserialize(json));
    graph.pointwise(describe(x), describe(x), add);
    CHECK(graph.validate().get_message().find("disconnected") != std::string::npos);
}

bool refuses_a_size_that_overflows() {
    try {
        const utilities::Tensor<float> huge({1LL << 32, 1LL << 32});
    } catch (const std::length_error&) {
        return true;
    }
    return false;
}

}  // namespace

int main() try {
    CHECK(refuses_a_size_that_overflows());
    hipdnnHandle_t handle = nullptr;
    CHECK(hipdnnCreate(&handle) == HIPDNN_STATUS_SUCCESS);
    run_convolution<half>(handle, utilities::TensorLayout::NCHW);
    CHECK(hipdnnDestroy(handle) == HIPDNN_STATUS_SUCCESS);

    const auto [owned, error] = createHipdnnHandle();
    CHECK_GOOD(error);
    run_plugin(*owned);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
