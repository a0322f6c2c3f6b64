// The steps of convolutions and fully connected layers.
#include <cmath>

#include "net/step.hpp"
#include "tool/session.hpp"

namespace wavetile::profiler::net {

namespace {

Step product_step(const char* label, const Workload& workload, const Tensor& first,
                  const Tensor& second, const Tensor& output) {
    const auto prepare = [workload, &first, &second, &output](const Session& session) {
        const auto choice =
            session.measurer_for({.workload = workload}).chosen_solution(/*uses_stored=*/true);
        const ReadyPlan plan = checked(Solver(workload).plan(choice.name));
        const std::vector<PartPointers> pointers{{.main = {first, second, output}}};
        return Launcher{.run = [plan, pointers](
                                   Workspace workspace,
                                   Stream stream) { return plan.run(pointers, workspace, stream); },
                        .workspace_bytes = plan.workspace_bytes,
                        .solution = choice.name,
                        .origin = choice.origin};
    };
    const auto verify = [workload, &first, &second, &output](Target target) {
        // A larger product is checked on a sample of its outputs, in about a second.
        constexpr Long work_limit = 1'000'000'000;
        return Verdicts{reference::verify(
            definitions_of(workload).front(),
            {first.type, first.fetch().tensor.data(), second.fetch().tensor.data()}, *output.type,
            output.fetch().tensor.data(),
            {.arithmetic = reference::arithmetic_of(target), .work_limit = work_limit})};
    };
    return {label, {&first, &second, &output}, prepare, verify, flops(workload)};
}

ElementTypes types_at(const LayerSite& site) {
    return {site.x.type->facts.name, site.x.type->facts.name};
}

/// The weights have a variance of 1 / `terms`, the number of products in an output. That keeps the
/// size of the values from layer to layer, so that a deep network stays in f16's range.
const Tensor& add_weights(const LayerSite& site, TensorShape shape, Long terms) {
    const double bound = std::sqrt(3 / static_cast<double>(terms));
    return site.add(*site.x.type, shape, Interval{-bound, bound});
}

}  // namespace

LayerSteps steps_of(const ConvolutionLayer& convolution, const LayerSite& site) {
    using enum ConvDirection;
    const auto towards = [&](ConvDirection direction) {
        return ConvWorkload{direction, site.order, convolution.problem, types_at(site)};
    };
    const bool is_transposed = convolution.is_transposed;
    const Long count = convolution.problem.filter_tensor(site.order).size();
    const TensorShape shape = TensorShape::packed({count});
    const Tensor& w = add_weights(site, shape, count / site.y.shape.lengths[1]);
    LayerSteps steps{product_step("ConvFwd", towards(is_transposed ? backward_data : forward),
                                  site.x, w, site.y)};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(
        product_step("ConvBwdFilter", towards(backward_weight), is_transposed ? *site.dy : site.x,
                     is_transposed ? site.x : *site.dy, site.add(*w.type, shape)));
    if (site.dx == nullptr) return steps;
    steps.backward.push_back(product_step(
        "ConvBwdData", towards(is_transposed ? forward : backward_data), *site.dy, w, *site.dx));
    return steps;
}

LayerSteps steps_of(const FullyConnectedLayer& /*connected*/, const LayerSite& site) {
    using enum MatrixOrder;
    const auto product = [&](Long m, Long n, Long k, MatrixOrder a, MatrixOrder b) {
        return GemmWorkload{{.m = m, .n = n, .k = k}, a, b, types_at(site)};
    };
    const Long batch = site.x.shape.lengths[0];
    const Long features = site.x.shape.size() / batch;
    const Long outputs = site.y.shape.lengths[1];
    const Tensor& w = add_weights(site, TensorShape::packed({outputs, features}), features);
    LayerSteps steps{product_step(
        "FcFwd", product(batch, outputs, features, row_major, column_major), site.x, w, site.y)};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(
        product_step("FcBwdFilter", product(outputs, features, batch, column_major, row_major),
                     *site.dy, site.x, site.add(*w.type, w.shape)));
    steps.backward.push_back(product_step("FcBwdData",
                                          product(batch, features, outputs, row_major, row_major),
                                          *site.dy, w, *site.dx));
    return steps;
}

}  // namespace wavetile::profiler::net
