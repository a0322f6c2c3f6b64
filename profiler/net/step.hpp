// One timed call of a layer, and what each kind of layer needs to make its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "net/network.hpp"
#include "net/tensor_store.hpp"
#include "report/report.hpp"

namespace wavetile::profiler {
class Session;
}

namespace wavetile::profiler::net {

/// A step that is ready to run.
struct Launcher {
    std::function<Status(Workspace, Stream)> run;
    std::size_t workspace_bytes = 0;
    std::string solution = "layer kernels";
    ProblemReport::Origin origin = ProblemReport::Origin::guessed;
};

/// One for each of a step's outputs.
using Verdicts = std::vector<reference::Verdict>;

/// Its functions throw `Failure`, and need the tensors to be allocated.
struct Step {
    /// DNNMark's, such as "ConvFwd".
    std::string label;
    /// Those that it reads or writes.
    std::vector<const Tensor*> tensors;
    std::function<Launcher(const Session&)> prepare;
    /// Checks the outputs against what the device holds as the inputs, so that errors do not add
    /// up from layer to layer.
    std::function<Verdicts(Target)> verify;
    double flops = 0;
};

struct LayerSteps {
    Step forward;
    std::vector<Step> backward{};
};

/// Where a layer stands in the network.
struct LayerSite {
    const Layer& layer;
    TensorStore& store;
    ChannelOrder order;
    const Tensor& x;
    const Tensor& y;
    /// Null if there is no backward pass. `dx` is also null if the layer passes no gradient on.
    const Tensor* dy;
    const Tensor* dx;

    const Tensor& add(const reference::ElementType& type, const TensorShape& shape,
                      std::optional<Interval> random_values = {}) const {
        return store.add(layer.source, type, shape, random_values);
    }
};

LayerSteps steps_of(const ConvolutionLayer& convolution, const LayerSite& site);
LayerSteps steps_of(const FullyConnectedLayer& connected, const LayerSite& site);
LayerSteps steps_of(const PoolProblem<2>& problem, const LayerSite& site);
LayerSteps steps_of(const LrnProblem& problem, const LayerSite& site);
LayerSteps steps_of(const ActivationLayer& activation, const LayerSite& site);
LayerSteps steps_of(const SoftmaxProblem& problem, const LayerSite& site);
LayerSteps steps_of(const BatchNormLayer& norm, const LayerSite& site);
LayerSteps steps_of(const LayerNormProblem& problem, const LayerSite& site);
LayerSteps steps_of(const DropoutLayer& dropout, const LayerSite& site);
LayerSteps steps_of(const BypassLayer& bypass, const LayerSite& site);

/// For the gradients from two layers that have one producer.
Step adding_step(const Tensor& first, const Tensor& second, const Tensor& sum);

}  // namespace wavetile::profiler::net
