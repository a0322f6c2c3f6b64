// The steps of the layers that have no weights to multiply by. Their kernels are compiled online.
//
// A step's functions copy the site, whose members refer to things that outlive them.
#include "host/failure.hpp"
#include "net/step.hpp"
#include "wavetile/layer_references.hpp"
#include "wavetile/online_layers.hpp"

namespace wavetile::profiler::net {

namespace {

constexpr const reference::ElementType& floats = reference::element_type<f32>;

/// `make(T{})` gives the launcher for the type of the first tensor.
template <class Make>
Step layer_step(const char* label, const std::vector<const Tensor*>& tensors, const Make& make,
                const std::function<Verdicts()>& verify) {
    const auto prepare = [make, type = tensors.front()->type](const Session&) -> Launcher {
        if (type == &reference::element_type<f16>) return make(f16{});
        return type == &reference::element_type<bf16> ? make(bf16{}) : make(f32{});
    };
    return {label, tensors, prepare, [verify](Target) { return verify(); }};
}

/// Binds an operation to its problem and tensors. `extra` is the function of an activation or of
/// an elementwise operation.
template <class Operation, class Problem>
Launcher launcher(const Problem& problem, const typename Operation::Tensors& tensors,
                  const auto&... extra) {
    if constexpr (requires { Operation::workspace_bytes(problem); }) {
        return {[=](Workspace workspace, Stream stream) {
                    return Operation::run(problem, tensors, workspace, stream);
                },
                checked(Operation::workspace_bytes(problem))};
    } else {
        return {[=](Workspace, Stream stream) {
            return Operation::run(problem, tensors, extra..., stream);
        }};
    }
}

reference::Verdict verdict_on(const Tensor& output, const reference::Definition& definition) {
    return reference::verify(definition, output.fetch(), output.checked_spacing);
}

/// For what only a backward pass reads. If it is not wanted it is empty, and so a null pointer.
const Tensor& add_optional(const LayerSite& site, const reference::ElementType& type,
                           const TensorShape& shape, bool is_wanted) {
    return site.add(type, is_wanted ? shape : TensorShape::packed({0}));
}

template <class Index>
LayerSteps pooling_steps(const PoolProblem<2>& problem, const LayerSite& site) {
    const bool keeps_winners = problem.mode == PoolMode::max && site.dy != nullptr;
    const Tensor& winners =
        add_optional(site, reference::element_type<Index>, site.y.shape, keeps_winners);
    LayerSteps steps{layer_step(
        "PoolFwd", {&site.x, &site.y, &winners},
        [problem, site, &winners]<class T>(T) {
            return launcher<PoolForward<T, Index, Online>>(problem, {site.x, site.y, winners});
        },
        [problem, site] {
            return Verdicts{verdict_on(site.y, reference::pool_forward(problem, site.x.fetch()))};
        })};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(layer_step(
        "PoolBwd", {site.dy, site.dx, &winners},
        [problem, site, &winners]<class T>(T) {
            return launcher<PoolBackward<T, Index, Online>>(problem, {*site.dy, *site.dx, winners});
        },
        [problem, site] {
            return Verdicts{verdict_on(
                *site.dx, reference::pool_backward(problem, site.x.fetch(), site.dy->fetch()))};
        }));
    return steps;
}

/// Calls `visit` with the layer's function.
Launcher with_function(const ActivationLayer& activation, const auto& visit) {
    switch (activation.mode) {
        case ActivationLayer::Mode::relu: break;
        case ActivationLayer::Mode::sigmoid: return visit(Sigmoid{});
        case ActivationLayer::Mode::tanh: return visit(Tanh{});
        case ActivationLayer::Mode::clipped_relu: return visit(Clamp<>{0, activation.ceiling});
        case ActivationLayer::Mode::soft_relu: return visit(Softplus{});
    }
    return visit(Relu{});
}

Step dropout_step(const char* label, const DropoutLayer& dropout, const Tensor& from,
                  const Tensor& to) {
    const DropoutProblem problem{from.shape, dropout.probability, dropout.seed};
    return layer_step(
        label, {&from, &to},
        [problem, &from, &to]<class T>(T) {
            return launcher<Dropout<T, Online>>(problem, {from, to});
        },
        [problem, &from, &to] {
            return Verdicts{verdict_on(to, reference::dropout(problem, from.fetch()))};
        });
}

Step copying_step(const char* label, const Tensor& from, const Tensor& to) {
    const CopyProblem problem{from.shape, to.shape};
    return layer_step(
        label, {&from, &to},
        [problem, &from, &to]<class T>(T) {
            return launcher<Copy<T, T, Online>>(problem, {from, to});
        },
        [problem, &from, &to] {
            return Verdicts{verdict_on(to, reference::copy(problem, from.fetch()))};
        });
}

/// What a norm's two passes share.
struct NormTensors {
    const Tensor& scale;
    const Tensor& mean;
    const Tensor& inverse_deviation;
};

/// It checks the statistics too, since the reference takes them as the kernel did.
Verdicts gradient_verdicts(const reference::Normalisation& definition, const LayerSite& site,
                           const NormTensors& kept, const Tensor& dscale, const Tensor& dbias) {
    const HostCopy x = site.x.fetch(), dy = site.dy->fetch(), scales = kept.scale.fetch();
    const HostCopy means = kept.mean.fetch(), inverses = kept.inverse_deviation.fetch();
    const auto statistics = definition.forward(x, {}, {});
    const auto expected = definition.backward(x, dy, scales, {means, {}, inverses});
    return {verdict_on(*site.dx, expected.dx), verdict_on(dscale, expected.dscale),
            verdict_on(dbias, expected.dbias), reference::verify(statistics.mean, means),
            reference::verify(statistics.inverse_deviation, inverses)};
}

Step norm_forward_step(const BatchNormLayer& norm, const LayerSite& site, const NormTensors& kept) {
    const TensorShape shape = norm.problem.statistics();
    const Tensor& bias = site.add(floats, shape, Interval{-0.5, 0.5});
    // One tensor stands for both old averages. It is not updated, so every pass gives the same.
    const Tensor& old = site.add(floats, shape, Interval{0.5, 1.5});
    const Tensor& running_mean = site.add(floats, shape);
    const Tensor& running_variance = site.add(floats, shape);
    const auto make = [=, &bias, &old, &running_mean, &running_variance]<class T>(T) {
        BatchNormTensors<T> tensors{site.x,       kept.scale,       bias, site.y, nullptr, nullptr,
                                    running_mean, running_variance, old,  old};
        if (norm.saves_statistics) {
            tensors.mean = kept.mean;
            tensors.inverse_deviation = kept.inverse_deviation;
        }
        return launcher<BatchNormForward<T, Online>>(norm.problem, tensors);
    };
    const auto verify = [=, &bias, &old, &running_mean, &running_variance] {
        const HostCopy x = site.x.fetch(), scales = kept.scale.fetch(), biases = bias.fetch();
        const auto expected = reference::Normalisation(norm.problem).forward(x, scales, biases);
        const auto running = [&](const Tensor& average, const reference::Definition& fresh) {
            return verdict_on(average, reference::Normalisation::running(fresh, old.fetch(),
                                                                         norm.problem.momentum));
        };
        return Verdicts{verdict_on(site.y, expected.y), running(running_mean, expected.mean),
                        running(running_variance, expected.unbiased_variance)};
    };
    Step step = layer_step("BnFwd",
                           {&site.x, &site.y, &kept.scale, &bias, &running_mean, &running_variance},
                           make, verify);
    if (norm.saves_statistics) {
        step.tensors.insert(step.tensors.end(), {&kept.mean, &kept.inverse_deviation});
    }
    return step;
}

Step norm_backward_step(const BatchNormLayer& norm, const LayerSite& site,
                        const NormTensors& kept) {
    const Tensor& dscale = site.add(floats, kept.scale.shape);
    const Tensor& dbias = site.add(floats, kept.scale.shape);
    const auto make = [=, &dscale, &dbias]<class T>(T) {
        const GivenStatistics statistics{kept.mean, nullptr, kept.inverse_deviation};
        const Launcher gradients = launcher<BatchNormBackward<T, Online>>(
            norm.problem, {site.x, *site.dy, kept.scale, statistics, *site.dx, dscale, dbias});
        if (norm.saves_statistics) return Launcher{gradients};
        const Launcher again = launcher<BatchNormForward<T, Online>>(
            norm.problem,
            {.x = site.x, .mean = kept.mean, .inverse_deviation = kept.inverse_deviation});
        return Launcher{[again, gradients](Workspace workspace, Stream stream) {
                            WAVETILE_TRY(again.run(workspace, stream));
                            return gradients.run(workspace, stream);
                        },
                        max(again.workspace_bytes, gradients.workspace_bytes)};
    };
    const auto verify = [=, &dscale, &dbias] {
        return gradient_verdicts(reference::Normalisation(norm.problem), site, kept, dscale, dbias);
    };
    return layer_step("BnBwd",
                      {&site.x, site.dy, site.dx, &kept.scale, &kept.mean, &kept.inverse_deviation,
                       &dscale, &dbias},
                      make, verify);
}

}  // namespace

LayerSteps steps_of(const PoolProblem<2>& problem, const LayerSite& site) {
    // A winner is a position within its window, and an `i8` holds those up to 127.
    return problem.taps() <= 128 ? pooling_steps<i8>(problem, site)
                                 : pooling_steps<i32>(problem, site);
}

LayerSteps steps_of(const LrnProblem& problem, const LayerSite& site) {
    const Tensor& scale = add_optional(site, floats, site.x.shape, site.dy != nullptr);
    LayerSteps steps{layer_step(
        "LrnFwd", {&site.x, &site.y, &scale},
        [problem, site, &scale]<class T>(T) {
            return launcher<LrnForward<T, Online>>(problem, {site.x, site.y, scale});
        },
        [problem, site] {
            return Verdicts{verdict_on(site.y, reference::lrn_forward(problem, site.x.fetch()))};
        })};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(layer_step(
        "LrnBwd", {&site.x, &site.y, &scale, site.dy, site.dx},
        [problem, site, &scale]<class T>(T) {
            return launcher<LrnBackward<T, Online>>(problem,
                                                    {site.x, site.y, scale, *site.dy, *site.dx});
        },
        [problem, site] {
            return Verdicts{verdict_on(
                *site.dx, reference::lrn_backward(problem, site.x.fetch(), site.dy->fetch()))};
        }));
    return steps;
}

LayerSteps steps_of(const ActivationLayer& activation, const LayerSite& site) {
    using Kind = reference::Activation::Kind;
    // In the order of `ActivationLayer::Mode`.
    constexpr Array kinds{Kind::relu, Kind::sigmoid, Kind::tanh, Kind::clamp, Kind::softplus};
    const reference::Activation definition{.kind = kinds[static_cast<int>(activation.mode)],
                                           .high = activation.ceiling};
    LayerSteps steps{layer_step(
        "ActFwd", {&site.x, &site.y},
        [activation, site]<class T>(T) {
            return with_function(activation, [&]<class Function>(Function function) {
                return launcher<ActivationForward<T, Function, Online>>(site.x.shape,
                                                                        {site.x, site.y}, function);
            });
        },
        [definition, site] {
            return Verdicts{verdict_on(
                site.y, reference::activation_forward(definition, site.x.shape, site.x.fetch()))};
        })};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(layer_step(
        "ActBwd", {&site.x, site.dy, site.dx},
        [activation, site]<class T>(T) {
            return with_function(activation, [&]<class Function>(Function function) {
                return launcher<ActivationBackward<T, Function, Online>>(
                    site.x.shape, {site.x, *site.dy, *site.dx}, function);
            });
        },
        [definition, site] {
            return Verdicts{verdict_on(
                *site.dx, reference::activation_backward(definition, site.x.shape, site.x.fetch(),
                                                         site.dy->fetch()))};
        }));
    return steps;
}

LayerSteps steps_of(const SoftmaxProblem& problem, const LayerSite& site) {
    LayerSteps steps{layer_step(
        "SoftmaxFwd", {&site.x, &site.y},
        [problem, site]<class T>(T) {
            return launcher<SoftmaxForward<T, Online>>(problem, {site.x, site.y});
        },
        [problem, site] {
            return Verdicts{
                verdict_on(site.y, reference::softmax_forward(problem, site.x.fetch()))};
        })};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(layer_step(
        "SoftmaxBwd", {&site.y, site.dy, site.dx},
        [problem, site]<class T>(T) {
            return launcher<SoftmaxBackward<T, Online>>(problem, {site.y, *site.dy, *site.dx});
        },
        [problem, site] {
            return Verdicts{verdict_on(
                *site.dx, reference::softmax_backward(problem, site.y.fetch(), site.dy->fetch()))};
        }));
    return steps;
}

LayerSteps steps_of(const BatchNormLayer& norm, const LayerSite& site) {
    const TensorShape shape = norm.problem.statistics();
    const NormTensors kept{site.add(floats, shape, Interval{0.5, 1.5}), site.add(floats, shape),
                           site.add(floats, shape)};
    LayerSteps steps{norm_forward_step(norm, site, kept)};
    if (site.dy != nullptr) steps.backward.push_back(norm_backward_step(norm, site, kept));
    return steps;
}

LayerSteps steps_of(const LayerNormProblem& problem, const LayerSite& site) {
    const reference::ElementType& type = *site.x.type;
    const NormTensors kept{site.add(type, problem.parameters(), Interval{0.5, 1.5}),
                           site.add(floats, problem.statistics()),
                           site.add(floats, problem.statistics())};
    const Tensor& bias = site.add(type, problem.parameters(), Interval{-0.5, 0.5});
    LayerSteps steps{layer_step(
        "LayerNormFwd", {&site.x, &site.y, &kept.scale, &bias, &kept.mean, &kept.inverse_deviation},
        [=, &bias]<class T>(T) {
            return launcher<LayerNormForward<T, T, Online>>(
                problem, {site.x, kept.scale, bias, site.y, kept.mean, kept.inverse_deviation});
        },
        [=, &bias] {
            const HostCopy x = site.x.fetch(), scales = kept.scale.fetch(), biases = bias.fetch();
            const auto expected = reference::Normalisation(problem).forward(x, scales, biases);
            return Verdicts{verdict_on(site.y, expected.y), verdict_on(kept.mean, expected.mean),
                            verdict_on(kept.inverse_deviation, expected.inverse_deviation)};
        })};
    if (site.dy == nullptr) return steps;
    const Tensor& dscale = site.add(type, problem.parameters());
    const Tensor& dbias = site.add(type, problem.parameters());
    steps.backward.push_back(layer_step(
        "LayerNormBwd",
        {&site.x, site.dy, site.dx, &kept.scale, &kept.mean, &kept.inverse_deviation, &dscale,
         &dbias},
        [=, &dscale, &dbias]<class T>(T) {
            return launcher<LayerNormBackward<T, T, Online>>(
                problem, {site.x, *site.dy, kept.scale, kept.mean, kept.inverse_deviation, *site.dx,
                          dscale, dbias});
        },
        [=, &dscale, &dbias] {
            return gradient_verdicts(reference::Normalisation(problem), site, kept, dscale, dbias);
        }));
    return steps;
}

LayerSteps steps_of(const DropoutLayer& dropout, const LayerSite& site) {
    LayerSteps steps{dropout_step("DropoutFwd", dropout, site.x, site.y)};
    if (site.dy == nullptr) return steps;
    steps.backward.push_back(dropout_step("DropoutBwd", dropout, *site.dy, *site.dx));
    return steps;
}

LayerSteps steps_of(const BypassLayer& /*bypass*/, const LayerSite& site) {
    LayerSteps steps{copying_step("BypassFwd", site.x, site.y)};
    if (site.dy != nullptr) steps.backward.push_back(copying_step("BypassBwd", *site.dy, *site.dx));
    return steps;
}

Step adding_step(const Tensor& first, const Tensor& second, const Tensor& sum) {
    const ElementwiseProblem problem{{first.shape, second.shape}, {sum.shape}};
    return layer_step(
        "GradientSum", {&first, &second, &sum},
        [problem, &first, &second, &sum]<class T>(T) {
            return launcher<Elementwise<Add<>, Inputs<T, T>, Outputs<T>, Online>>(
                problem, {first, second, sum}, Add<>{});
        },
        [problem, &first, &second, &sum] {
            const auto add = [](std::span<const double> terms) {
                return reference::Estimate{terms[0] + terms[1],
                                           0x1p-24 * std::abs(terms[0] + terms[1])};
            };
            return Verdicts{verdict_on(
                sum, reference::elementwise(problem, 0, {first.fetch(), second.fetch()}, add))};
        });
}

}  // namespace wavetile::profiler::net
