// cuDNN's older interface, which has a few numbered algorithms for each direction. Its own search
// would run the slow ones many times, so they join the benchmark's search instead.
#include <array>

#include "benchmark/peer/cudnn_task.hpp"

namespace wavetile::profiler {

namespace {

constexpr float one = 1;
constexpr float zero = 0;

Shared<cudnnTensorDescriptor_t> describe_image(const CudnnTensor& tensor) {
    return describe_tensor(tensor.type, tensor.lengths, tensor.strides);
}

Shared<cudnnFilterDescriptor_t> describe_filter(const CudnnTask& task) {
    auto filter = cudnn_owned(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
    const auto format = task.order == Nchw::order ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
    check_cudnn(cudnnSetFilterNdDescriptor(filter.get(), task.filter.type, format,
                                           static_cast<int>(task.filter.lengths.size()),
                                           narrowed(task.filter.lengths).data()),
                "describing a filter");
    return filter;
}

Shared<cudnnConvolutionDescriptor_t> describe_convolution(const CudnnTask& task,
                                                          cudnnMathType_t math) {
    auto convolution =
        cudnn_owned(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
    check_cudnn(cudnnSetConvolutionNdDescriptor(
                    convolution.get(), static_cast<int>(task.stride.size()),
                    narrowed(task.pad_before).data(), narrowed(task.stride).data(),
                    narrowed(task.dilation).data(), task.mode, task.sum_type),
                "describing a convolution");
    check_cudnn(cudnnSetConvolutionGroupCount(convolution.get(), task.groups),
                "setting the groups");
    check_cudnn(cudnnSetConvolutionMathType(convolution.get(), math), "setting the math type");
    return convolution;
}

Shared<cudnnActivationDescriptor_t> describe_relu() {
    return describe_activation(CUDNN_ACTIVATION_RELU, CUDNN_NOT_PROPAGATE_NAN, /*ceiling=*/0);
}

class LegacyAlgorithm {
public:
    LegacyAlgorithm(const CudnnTask& task, int number, cudnnMathType_t math)
        : task_(task),
          number_(number),
          input_(describe_image(task.input)),
          filter_(describe_filter(task)),
          output_(describe_image(task.output)),
          bias_(task.is_fused ? describe_image(task.bias) : nullptr),
          relu_(task.is_fused ? describe_relu() : nullptr),
          convolution_(describe_convolution(task, math)) {}

    /// It fails if the algorithm cannot take the task.
    cudnnStatus_t find_workspace(cudnnHandle_t handle, std::size_t& bytes) const {
        if (task_.direction == ConvDirection::forward) {
            return cudnnGetConvolutionForwardWorkspaceSize(
                handle, input_.get(), filter_.get(), convolution_.get(), output_.get(),
                static_cast<cudnnConvolutionFwdAlgo_t>(number_), &bytes);
        }
        if (task_.direction == ConvDirection::backward_data) {
            return cudnnGetConvolutionBackwardDataWorkspaceSize(
                handle, filter_.get(), output_.get(), convolution_.get(), input_.get(),
                static_cast<cudnnConvolutionBwdDataAlgo_t>(number_), &bytes);
        }
        return cudnnGetConvolutionBackwardFilterWorkspaceSize(
            handle, input_.get(), output_.get(), convolution_.get(), filter_.get(),
            static_cast<cudnnConvolutionBwdFilterAlgo_t>(number_), &bytes);
    }

    cudnnStatus_t run() const {
        const auto [workspace, bytes] = task_.workspace;
        if (task_.is_fused) {
            return cudnnConvolutionBiasActivationForward(
                task_.handle(), &one, input_.get(), task_.input.data, filter_.get(),
                task_.filter.data, convolution_.get(),
                static_cast<cudnnConvolutionFwdAlgo_t>(number_), workspace, bytes, &one,
                output_.get(), task_.residual.data, bias_.get(), task_.bias.data, relu_.get(),
                output_.get(), task_.output.data);
        }
        if (task_.direction == ConvDirection::forward) {
            return cudnnConvolutionForward(task_.handle(), &one, input_.get(), task_.input.data,
                                           filter_.get(), task_.filter.data, convolution_.get(),
                                           static_cast<cudnnConvolutionFwdAlgo_t>(number_),
                                           workspace, bytes, &zero, output_.get(),
                                           task_.output.data);
        }
        if (task_.direction == ConvDirection::backward_data) {
            return cudnnConvolutionBackwardData(
                task_.handle(), &one, filter_.get(), task_.filter.data, output_.get(),
                task_.output.data, convolution_.get(),
                static_cast<cudnnConvolutionBwdDataAlgo_t>(number_), workspace, bytes, &zero,
                input_.get(), task_.input.data);
        }
        return cudnnConvolutionBackwardFilter(
            task_.handle(), &one, input_.get(), task_.input.data, output_.get(), task_.output.data,
            convolution_.get(), static_cast<cudnnConvolutionBwdFilterAlgo_t>(number_), workspace,
            bytes, &zero, filter_.get(), task_.filter.data);
    }

private:
    CudnnTask task_;
    int number_;
    Shared<cudnnTensorDescriptor_t> input_;
    Shared<cudnnFilterDescriptor_t> filter_;
    Shared<cudnnTensorDescriptor_t> output_;
    Shared<cudnnTensorDescriptor_t> bias_;
    Shared<cudnnActivationDescriptor_t> relu_;
    Shared<cudnnConvolutionDescriptor_t> convolution_;
};

Call algorithm_call(const CudnnTask& task, int number, cudnnMathType_t math, int thread) {
    const LegacyAlgorithm algorithm(task, number, math);
    std::size_t bytes = 0;
    check_cudnn(algorithm.find_workspace(task.handle(thread), bytes), "sizing a workspace");
    check_fits(bytes, task.workspace);
    return [algorithm] { check_cudnn(algorithm.run(), "running an algorithm"); };
}

}  // namespace

std::vector<Candidate> legacy_candidates(const CudnnTask& task) {
    if (task.pad_before != task.pad_after) throw Failure("it takes only symmetric padding");
    // In the order of `ConvDirection`.
    constexpr std::array<int, 3> counts{CUDNN_CONVOLUTION_FWD_ALGO_COUNT,
                                        CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT,
                                        CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT};
    std::vector<Candidate> candidates;
    for (const cudnnMathType_t math : {CUDNN_TENSOR_OP_MATH, CUDNN_DEFAULT_MATH}) {
        for (int number = 0; number < counts[static_cast<int>(task.direction)]; ++number) {
            candidates.push_back(
                {.name = "algorithm " + std::to_string(number) + " math " + std::to_string(math),
                 .prepare = std::bind_front(algorithm_call, task, number, math)});
        }
    }
    return candidates;
}

}  // namespace wavetile::profiler
