// cuDNN's layers, through its older interface.
#include "benchmark/layers/cudnn_layers.hpp"

namespace wavetile::profiler {

namespace {

// An output becomes `alpha * result + beta * output`.
constexpr float alpha = 1;
constexpr float beta = 0;

Shared<cudnnTensorDescriptor_t> described(const TensorShape& shape, cudnnDataType_t type) {
    const auto sizes = [&](const TensorShape::Dimensions& values) {
        return CudnnSizes(values.begin(), values.begin() + shape.rank);
    };
    return describe_tensor(type, sizes(shape.lengths), sizes(shape.strides));
}

/// A visitor of `net::LayerKind`. The calls that it gives have a copy of it.
struct CudnnLayer : CudnnLayerTask, PeerTensors {
    Shared<cudnnTensorDescriptor_t> input;
    Shared<cudnnTensorDescriptor_t> output;

    static Call call_of(const std::function<cudnnStatus_t()>& call) {
        return [call] { check_cudnn(call(), "running a layer"); };
    }

    PeerCalls operator()(const auto& /*other*/) const { throw Failure("it has no peer"); }

    PeerCalls operator()(const LayerNormProblem& problem) const {
        return layer_norm_calls(problem, *this);
    }

    PeerCalls operator()(const net::BypassLayer& /*bypass*/) const {
        const auto copy = [&](const void* from, void* to) {
            return call_of([*this, from, to] {
                return cudnnTransformTensor(handle, &alpha, input.get(), from, &beta, input.get(),
                                            to);
            });
        };
        return {{copy(x, y)}, {copy(dy, dx)}};
    }

    PeerCalls operator()(const net::ActivationLayer& activation) const {
        // In the order of `ActivationLayer::Mode`.
        constexpr Array modes{CUDNN_ACTIVATION_RELU, CUDNN_ACTIVATION_SIGMOID,
                              CUDNN_ACTIVATION_TANH, CUDNN_ACTIVATION_CLIPPED_RELU};
        if (activation.mode == net::ActivationLayer::Mode::soft_relu) {
            throw Failure("it has no peer");
        }
        const auto function = describe_activation(modes[static_cast<int>(activation.mode)],
                                                  CUDNN_PROPAGATE_NAN, activation.ceiling);
        return {{call_of([*this, function] {
                    return cudnnActivationForward(handle, function.get(), &alpha, input.get(), x,
                                                  &beta, output.get(), y);
                })},
                {call_of([*this, function] {
                    return cudnnActivationBackward(handle, function.get(), &alpha, output.get(), y,
                                                   output.get(), dy, input.get(), x, &beta,
                                                   input.get(), dx);
                })}};
    }

    PeerCalls operator()(const net::DropoutLayer& layer) const {
        const auto dropout =
            cudnn_owned(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
        std::size_t state_bytes = 0;
        std::size_t mask_bytes = 0;
        check_cudnn(cudnnDropoutGetStatesSize(handle, &state_bytes), "sizing dropout's state");
        check_cudnn(cudnnDropoutGetReserveSpaceSize(input.get(), &mask_bytes), "sizing a mask");
        if (mask_bytes > reserve.bytes) throw Failure("cuDNN's mask needs more memory");
        check_cudnn(
            cudnnSetDropoutDescriptor(dropout.get(), handle, static_cast<float>(layer.probability),
                                      workspace.data, state_bytes, layer.seed),
            "describing dropout");
        return {{call_of([*this, dropout, mask_bytes] {
                    return cudnnDropoutForward(handle, dropout.get(), input.get(), x, output.get(),
                                               y, reserve.data, mask_bytes);
                })},
                {call_of([*this, dropout, mask_bytes] {
                    return cudnnDropoutBackward(handle, dropout.get(), output.get(), dy,
                                                input.get(), dx, reserve.data, mask_bytes);
                })}};
    }

    PeerCalls operator()(const PoolProblem<2>& problem) const {
        // In the order of `PoolMode`.
        constexpr Array modes{CUDNN_POOLING_MAX, CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
                              CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING};
        const auto pooling =
            cudnn_owned(cudnnCreatePoolingDescriptor, cudnnDestroyPoolingDescriptor);
        const auto ints = [](const Array<Long, 2>& pair) { return narrowed({pair[0], pair[1]}); };
        check_cudnn(cudnnSetPoolingNdDescriptor(
                        pooling.get(), modes[static_cast<int>(problem.mode)], CUDNN_PROPAGATE_NAN,
                        2, ints(problem.window).data(), ints(problem.pad_before).data(),
                        ints(problem.stride).data()),
                    "describing pooling");
        return {{call_of([*this, pooling] {
                    return cudnnPoolingForward(handle, pooling.get(), &alpha, input.get(), x, &beta,
                                               output.get(), y);
                })},
                {call_of([*this, pooling] {
                    return cudnnPoolingBackward(handle, pooling.get(), &alpha, output.get(), y,
                                                output.get(), dy, input.get(), x, &beta,
                                                input.get(), dx);
                })}};
    }

    PeerCalls operator()(const LrnProblem& problem) const {
        constexpr auto mode = CUDNN_LRN_CROSS_CHANNEL_DIM1;
        const auto lrn = cudnn_owned(cudnnCreateLRNDescriptor, cudnnDestroyLRNDescriptor);
        check_cudnn(cudnnSetLRNDescriptor(lrn.get(), static_cast<unsigned>(problem.size),
                                          problem.alpha, problem.beta, problem.k),
                    "describing LRN");
        return {{call_of([*this, lrn] {
                    return cudnnLRNCrossChannelForward(handle, lrn.get(), mode, &alpha, input.get(),
                                                       x, &beta, output.get(), y);
                })},
                {call_of([*this, lrn] {
                    return cudnnLRNCrossChannelBackward(handle, lrn.get(), mode, &alpha,
                                                        output.get(), y, output.get(), dy,
                                                        input.get(), x, &beta, input.get(), dx);
                })}};
    }

    PeerCalls operator()(const SoftmaxProblem& problem) const {
        const auto algorithm = problem.is_logarithmic ? CUDNN_SOFTMAX_LOG : CUDNN_SOFTMAX_ACCURATE;
        std::vector modes{problem.axes.contains(2) ? CUDNN_SOFTMAX_MODE_INSTANCE
                                                   : CUDNN_SOFTMAX_MODE_CHANNEL};
        // On rows the two modes mean the same, but need not be equally fast.
        if (problem.shape.lengths[2] * problem.shape.lengths[3] == 1) {
            modes = {CUDNN_SOFTMAX_MODE_INSTANCE, CUDNN_SOFTMAX_MODE_CHANNEL};
        }
        PeerCalls calls;
        for (const cudnnSoftmaxMode_t mode : modes) {
            calls.forward.push_back(call_of([*this, algorithm, mode] {
                return cudnnSoftmaxForward(handle, algorithm, mode, &alpha, input.get(), x, &beta,
                                           output.get(), y);
            }));
            calls.backward.push_back(call_of([*this, algorithm, mode] {
                return cudnnSoftmaxBackward(handle, algorithm, mode, &alpha, output.get(), y,
                                            output.get(), dy, &beta, input.get(), dx);
            }));
        }
        return calls;
    }

    PeerCalls operator()(const net::BatchNormLayer& norm) const {
        if (norm.problem.mode != BatchNormMode::spatial) throw Failure("it has no peer");
        const auto channels = described(
            TensorShape::packed({1, norm.problem.shape.lengths[1], 1, 1}), CUDNN_DATA_FLOAT);
        constexpr auto plain = CUDNN_BATCHNORM_OPS_BN;
        constexpr double epsilon = 1e-5;
        PeerCalls calls;
        for (const auto mode : {CUDNN_BATCHNORM_SPATIAL, CUDNN_BATCHNORM_SPATIAL_PERSISTENT}) {
            calls.forward.push_back(call_of([*this, channels, mode] {
                return cudnnBatchNormalizationForwardTrainingEx(
                    handle, mode, plain, &alpha, &beta, input.get(), x, nullptr, nullptr,
                    output.get(), y, channels.get(), scale, bias, 1, dscale, dbias, epsilon, mean,
                    inverse_deviation, nullptr, workspace.data, workspace.bytes, reserve.data,
                    reserve.bytes);
            }));
            calls.backward.push_back(call_of([*this, channels, mode] {
                return cudnnBatchNormalizationBackwardEx(
                    handle, mode, plain, &alpha, &beta, &alpha, &beta, input.get(), x, nullptr,
                    nullptr, output.get(), dy, nullptr, nullptr, input.get(), dx, channels.get(),
                    scale, nullptr, dscale, dbias, epsilon, mean, inverse_deviation, nullptr,
                    workspace.data, workspace.bytes, reserve.data, reserve.bytes);
            }));
        }
        return calls;
    }
};

}  // namespace

LayerPeer open_cudnn_layers(Stream stream) {
    // One buffer holds the workspace and the reserve, which are large, and then a norm's six
    // small tensors.
    constexpr std::size_t large_bytes = std::size_t{1} << 30;
    constexpr std::size_t small_bytes = std::size_t{1} << 22;
    const auto handle = cudnn_handle_on(stream);
    const auto memory = std::make_shared<DeviceBuffer>(
        checked(DeviceBuffer::allocate(2 * large_bytes + 6 * small_bytes)));

    return [handle, memory](const LayerCase& given, const PeerTensors& tensors) {
        if (given.layer.input.lengths[0] * sizeof(float) > small_bytes) {
            throw Failure("the batch is too large for the peer's statistics");
        }
        check(memory->fill(0));
        // A chip runs faster on zeros. These bytes make an ordinary number in either type.
        const std::vector<Byte> scale(small_bytes, 0x3C);
        check(memory->upload(scale.data(), small_bytes, 2 * large_bytes));
        Byte* const first = memory->data<Byte>();
        const auto small = [&](int number) {
            return first + 2 * large_bytes + number * small_bytes;
        };
        const CudnnLayerTask task{.handle = handle.get(),
                                  .type = cudnn_type(given.type),
                                  .tensors = tensors,
                                  .workspace = {first, large_bytes},
                                  .reserve = {first + large_bytes, large_bytes},
                                  .scale = small(0),
                                  .bias = small(1),
                                  .mean = small(2),
                                  .inverse_deviation = small(3),
                                  .dscale = small(4),
                                  .dbias = small(5)};
        return std::visit(CudnnLayer{task, tensors, described(given.layer.input, task.type),
                                     described(given.layer.output, task.type)},
                          given.layer.kind);
    };
}

}  // namespace wavetile::profiler
