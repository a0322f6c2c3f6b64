// Seeded random graphs with branches, broadcasts and several outputs, against the host. Only
// continuous functions are drawn, so that a rounding cannot flip a result.
#include <algorithm>
#include <cstdlib>
#include <set>

#include "graph/harness.hpp"
#include "support/random.hpp"
#include "wavetile/core/config.hpp"

namespace wavetile::graph::test {
namespace {

class RandomGraph {
public:
    RandomGraph(Graph& graph, std::uint64_t seed)
        : graph_(graph),
          random_(seed),
          type_(random_.among({DataType::FLOAT, DataType::HALF, DataType::BFLOAT16})),
          layout_(random_.one_in(3) ? Layout::row_major : Layout::channels_last) {
        results_.push_back(
            fresh({between(1, 3), random_.among({3, 4, 8, 16}), between(3, 8), between(3, 8)}));
        for (auto nodes = between(4, 9); nodes > 0; --nodes) add_node();

        std::set<TensorPointer> read;
        for (const detail::Node& node : graph.description().nodes) {
            for (const auto& [slot, tensor] : node.inputs) read.insert(tensor);
        }
        for (const TensorPointer& result : results_) {
            if (!result->get_is_virtual() || (read.contains(result) && !random_.one_in(5))) {
                continue;
            }
            output(result, random_.one_in(3) ? DataType::FLOAT : type_);
            if (random_.one_in(5)) {
                result->set_stride(strides_for(result->get_dim(), /*is_odd=*/true));
            }
        }
    }

private:
    std::int64_t between(std::int64_t least, std::int64_t most) {
        return random_.between(least, most);
    }

    /// Odd ones are in any order, with gaps.
    Sizes strides_for(Sizes dims, bool is_odd) {
        Sizes order = layout_ == Layout::row_major ? row_major_order(dims.size())
                                                   : channels_last_order(dims.size());
        if (is_odd) {
            std::swap(order[between(0, 3)], order[between(0, 3)]);
            dims[between(0, 3)] += between(0, 2);
        }
        return packed_strides(dims, order);
    }

    TensorPointer fresh(const Sizes& dims, const std::string& kind = "input") {
        const TensorPointer tensor = input(kind + std::to_string(++inputs_), dims, type_);
        tensor->set_stride(strides_for(dims, random_.one_in(8)));
        return tensor;
    }

    Sizes with_some_ones(Sizes dims) {
        for (std::int64_t& length : dims) length = random_.one_in(2) ? 1 : length;
        return dims;
    }

    /// Mostly the latest, which makes chains, and else any, which makes branches.
    TensorPointer pick() {
        return random_.one_in(3) ? results_[between(0, std::ssize(results_) - 1)] : results_.back();
    }

    TensorPointer partner_of(const TensorPointer& x) {
        TensorPointer other = results_[between(0, std::ssize(results_) - 1)];
        const auto fits = [](auto one, auto two) { return one == two || one == 1 || two == 1; };
        if (other != x && std::ranges::equal(x->get_dim(), other->get_dim(), fits)) return other;
        if (random_.one_in(5)) return Graph::tensor(0.25F * static_cast<float>(between(-6, 6)));
        return fresh(random_.one_in(3) ? x->get_dim() : with_some_ones(x->get_dim()));
    }

    void add_node() {
        const TensorPointer x = pick();
        std::vector<TensorPointer> made;
        switch (between(0, 15)) {
            case 0:
            case 1:
            case 2: made = {convolution(x)}; break;
            case 3: made = {matmul(x)}; break;
            case 4: made = {reduction(x)}; break;
            case 5: made = batch_norm(x); break;
            case 6: made = layer_norm(x); break;
            case 7: made = {resample(x)}; break;
            default: made = {pointwise(x)};
        }
        // Later nodes need its dims.
        made.back()->set_output(true).set_data_type(DataType::FLOAT);
        need(graph_.validate());
        made.back()->set_output(false);
        for (const TensorPointer& result : made) results_.push_back(result);
    }

    TensorPointer pointwise(const TensorPointer& x) {
        using enum PointwiseMode;
        const PointwiseMode chosen =
            random_.among({ADD, ADD, SUB, MUL, MAX, MIN, ABS, NEG, RELU_FWD, TANH_FWD, SIGMOID_FWD,
                           GELU_FWD, SWISH_FWD, SOFTPLUS_FWD, ELU_FWD, TANH_BWD});
        return graph_.pointwise(x, input_count(chosen) == 2 ? partner_of(x) : nullptr,
                                mode(chosen));
    }

    TensorPointer convolution(const TensorPointer& x) {
        const Sizes& dims = x->get_dim();
        const Sizes taps{between(1, 3), between(1, 3)}, stride{between(1, 2), between(1, 2)};
        const Sizes padding{taps[0] / 2, taps[1] / 2};
        const std::int64_t groups = dims[1] % 2 == 0 && random_.one_in(4) ? 2 : 1;
        const std::int64_t others = groups * random_.among({1, 4, 8});
        const auto with_windows = [&](auto attributes) {
            return attributes.set_padding(padding).set_stride(stride).set_dilation({1, 1});
        };
        if (random_.one_in(2)) {
            return graph_.conv_fprop(x, fresh({others, dims[1] / groups, taps[0], taps[1]}),
                                     with_windows(ConvFpropAttributes()));
        }
        // The image that has a window for each of `x`'s pixels.
        Sizes image{dims[0], others, 0, 0};
        for (int axis = 0; axis < 2; ++axis) {
            image[axis + 2] = stride[axis] * (dims[axis + 2] - 1) + 1;
        }
        const Sizes filter{dims[1], others / groups, taps[0] | 1, taps[1] | 1};
        const TensorPointer gradient =
            random_.one_in(2)
                ? graph_.conv_dgrad(x, fresh(filter), with_windows(ConvDgradAttributes()))
                : graph_.conv_wgrad(x, fresh(image), with_windows(ConvWgradAttributes()));
        gradient->set_dim(graph_.description().nodes.back().outputs.contains("dx") ? image
                                                                                   : filter);
        return gradient;
    }

    TensorPointer matmul(const TensorPointer& x) {
        Sizes dims = with_some_ones(x->get_dim());
        dims[2] = x->get_dim()[3];
        dims[3] = between(1, 9);
        return graph_.matmul(x, fresh(dims), {});
    }

    TensorPointer reduction(const TensorPointer& x) {
        using enum ReductionMode;
        const TensorPointer y = graph_.reduction(x, ReductionAttributes().set_mode(random_.among(
                                                        {ADD, AVG, MIN, MAX, AMAX, NORM1, NORM2})));
        y->set_dim(with_some_ones(x->get_dim()));
        return y;
    }

    /// A large epsilon keeps a group of nearly equal elements from magnifying their errors.
    static constexpr float epsilon = 0.5F;

    std::vector<TensorPointer> batch_norm(const TensorPointer& x) {
        const Sizes channels{1, x->get_dim()[1], 1, 1};
        const TensorPointer scale = fresh(channels), other = fresh(channels, "positive");
        if (random_.one_in(3)) {
            return {graph_.batchnorm_inference(x, scale, other, scale, other, {})};
        }
        if (random_.one_in(2)) {
            const auto made =
                graph_.batchnorm(x, scale, other, BatchnormAttributes().set_epsilon(epsilon));
            return {made[between(1, 2)], made[0]};
        }
        const auto made = graph_.batchnorm_backward(
            fresh(x->get_dim()), x, scale, BatchnormBackwardAttributes().set_epsilon(epsilon));
        return {made[between(1, 2)], made[0]};
    }

    std::vector<TensorPointer> layer_norm(const TensorPointer& x) {
        const TensorPointer scale = fresh(with_some_ones(x->get_dim()));
        const auto training = [](auto attributes) {
            return attributes.set_forward_phase(NormFwdPhase::TRAINING).set_epsilon(epsilon);
        };
        if (random_.one_in(2)) {
            const auto made = graph_.layernorm(x, scale, fresh(scale->get_dim()),
                                               training(LayernormAttributes()));
            return {made[between(1, 2)], made[0]};
        }
        const auto [y, inverse] = graph_.rmsnorm(x, scale, training(RMSNormAttributes()));
        const auto gradients = graph_.rmsnorm_backward(y, x, scale, inverse, {});
        return {y, gradients[1], gradients[0]};
    }

    TensorPointer resample(const TensorPointer& x) {
        using enum ResampleMode;
        const auto attributes =
            ResampleFwdAttributes()
                .set_resample_mode(
                    random_.among({MAXPOOL, AVGPOOL_EXCLUDE_PADDING, AVGPOOL_INCLUDE_PADDING}))
                .set_padding_mode(random_.among(
                    {PaddingMode::NEG_INF_PAD, PaddingMode::ZERO_PAD, PaddingMode::EDGE_VAL_PAD}))
                .set_window({between(2, 3), between(2, 3)})
                .set_stride({between(1, 2), between(1, 2)})
                .set_padding({1, 1});
        return graph_.resample(x, attributes)[0];
    }

    Graph& graph_;
    wavetile::test::Random random_;
    DataType type_;
    Layout layout_;
    /// All have four dims.
    std::vector<TensorPointer> results_;
    int inputs_ = 0;
};

std::uint64_t number_in(const char* variable, std::uint64_t usual) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoull(text) : usual;
}

/// So that several processes can share the compiling.
constexpr std::uint64_t parts = 10;
class RandomGraphs : public GraphTest, public testing::WithParamInterface<std::uint64_t> {};
INSTANTIATE_TEST_SUITE_P(, RandomGraphs, testing::Range<std::uint64_t>(0, parts));

TEST_P(RandomGraphs, MatchTheHost) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    constexpr std::uint64_t usual_count = 2;
#else
    constexpr std::uint64_t usual_count = 100;
#endif
    const std::uint64_t first = number_in("WAVETILE_SWEEP_FIRST_GRAPH", 0);
    const std::uint64_t end = first + number_in("WAVETILE_SWEEP_GRAPHS", usual_count);
    if (first + GetParam() >= end) GTEST_SKIP() << "this part has no graph";
    for (std::uint64_t seed = first + GetParam(); seed < end; seed += parts) {
        graph = Graph();
        const RandomGraph drawn(graph, seed);
        if (seed % 8 == 6) graph.set_preferred_engine_id_ext(engines::unfused);
        if (seed % 8 == 7) graph.set_preferred_engine_id_ext(engines::general);
        std::string json;
        need(graph.serialize(json));
        EXPECT_TRUE(builds_and_runs()) << "graph " << seed << ": " << json;
    }
}

}  // namespace
}  // namespace wavetile::graph::test
