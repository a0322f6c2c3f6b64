#include "net/schedule.hpp"

namespace wavetile::profiler::net {

std::vector<ScheduledStep> schedule_of(const Network& network, const reference::ElementType& type,
                                       ChannelOrder order, bool goes_backward, TensorStore& store) {
    constexpr Interval usual_values{-1, 1};
    std::vector<const Tensor*> outputs;
    outputs.reserve(network.size());
    for (const Layer& layer : network) {
        outputs.push_back(&store.add(layer.source, type, layer.output, {}));
    }

    // From the end, since a layer's gradient comes from those that follow it.
    std::vector<std::vector<const Tensor*>> gradients(network.size());
    std::vector<ScheduledStep> forward;
    std::vector<ScheduledStep> backward;
    for (std::size_t index = network.size(); index-- > 0;) {
        const Layer& layer = network[index];
        const auto add = [&](const TensorShape& shape, std::optional<Interval> values = {}) {
            return &store.add(layer.source, type, shape, values);
        };
        const auto add_backward = [&](const Step& step) {
            backward.push_back({.layer = index, .is_backward = true, .step = step});
        };
        // Its consumers' gradients add up to `dy`. With none, `dy` is random.
        const Tensor* dy = nullptr;
        for (const Tensor* gradient : gradients[index]) {
            const Tensor* sum = dy == nullptr ? gradient : add(layer.output);
            if (dy != nullptr) add_backward(adding_step(*dy, *gradient, *sum));
            dy = sum;
        }
        if (goes_backward && dy == nullptr) dy = add(layer.output, usual_values);

        const auto* convolution = std::get_if<ConvolutionLayer>(&layer.kind);
        const bool propagates = convolution == nullptr || convolution->has_data_gradient;
        const Tensor* dx = goes_backward && propagates ? add(layer.input) : nullptr;
        if (dx != nullptr && layer.producer) gradients[*layer.producer].push_back(dx);

        const Tensor* x =
            layer.producer ? outputs[*layer.producer] : add(layer.input, usual_values);
        const LayerSite site{layer, store, order, *x, *outputs[index], dy, dx};
        const LayerSteps steps =
            std::visit([&](const auto& kind) { return steps_of(kind, site); }, layer.kind);
        forward.push_back({.layer = index, .is_backward = false, .step = steps.forward});
        for (const Step& step : steps.backward) add_backward(step);
    }
    std::vector<ScheduledStep> all(forward.rbegin(), forward.rend());
    all.insert(all.end(), backward.begin(), backward.end());
    return all;
}

}  // namespace wavetile::profiler::net
