// cuDNN's older interface, which has a few numbered algorithms for each direction.
#include <array>
#include <tuple>

#include "benchmark/cudnn_api.hpp"

namespace wavetile::profiler {

namespace {

constexpr float one = 1;
constexpr float zero = 0;

struct LegacyDescriptors {
    CudnnOwned<cudnnTensorDescriptor_t> input;
    CudnnOwned<cudnnFilterDescriptor_t> filter;
    CudnnOwned<cudnnTensorDescriptor_t> output;
    CudnnOwned<cudnnConvolutionDescriptor_t> convolution;
};

template <int count>
std::array<int, count> narrowed(const Array<Long, count>& values) {
    std::array<int, count> result{};
    for (int i = 0; i < count; ++i) {
        if (values[i] > int_max) throw Failure("a size is past cuDNN's limit of 32 bits");
        result[i] = static_cast<int>(values[i]);
    }
    return result;
}

CudnnOwned<cudnnTensorDescriptor_t> describe_image(const ConvProblem<2>::Tensor& tensor) {
    auto image = cudnn_owned(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    check_cudnn(cudnnSetTensorNdDescriptor(image.get(), CUDNN_DATA_HALF, tensor.lengths.size(),
                                           narrowed(tensor.lengths).data(),
                                           narrowed(tensor.strides).data()),
                "describing an image");
    return image;
}

LegacyDescriptors describe(const ConvCase& conv, cudnnMathType_t math) {
    const ConvProblem<2>& problem = conv.problem;
    if (problem.pad_before != problem.pad_after) throw Failure("it takes only symmetric padding");
    LegacyDescriptors result{
        .input = describe_image(problem.input_tensor(conv.order)),
        .filter = cudnn_owned(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor),
        .output = describe_image(problem.output_tensor(conv.order)),
        .convolution =
            cudnn_owned(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor)};

    const auto lengths = problem.filter_tensor(conv.order).lengths;
    const auto format = conv.order == Nchw::order ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
    check_cudnn(cudnnSetFilterNdDescriptor(result.filter.get(), CUDNN_DATA_HALF, format,
                                           lengths.size(), narrowed(lengths).data()),
                "describing a filter");

    auto* convolution = result.convolution.get();
    check_cudnn(
        cudnnSetConvolutionNdDescriptor(
            convolution, problem.stride.size(), narrowed(problem.pad_before).data(),
            narrowed(problem.stride).data(), narrowed(problem.dilation).data(),
            problem.flip_filter ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
        "describing a convolution");
    check_cudnn(cudnnSetConvolutionGroupCount(convolution, static_cast<int>(problem.groups)),
                "setting the groups");
    check_cudnn(cudnnSetConvolutionMathType(convolution, math), "setting the math type");
    return result;
}

/// The three directions' functions differ only in the order and the types of their operands.
/// `operands` gives descriptor and pointer of the first input, the second input and the result.
template <class Performance, class Operands, class Find, class Run>
std::vector<CudnnCandidate> search(const CudnnTask& task, const Operands& operands, Find find,
                                   Run run) {
    const LegacyDescriptors searched = describe(task.conv, CUDNN_TENSOR_OP_MATH);
    // Each algorithm can come twice, with tensor cores and without.
    std::vector<Performance> found(2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT);
    int count = 0;
    const auto [first, first_data, second, second_data, result, result_data] = operands(searched);
    check_cudnn(
        find(task.handle, first, first_data, second, second_data, searched.convolution.get(),
             result, result_data, static_cast<int>(found.size()), &count, found.data(),
             task.workspace.data, task.workspace.bytes),
        "searching its algorithms");
    found.resize(count);

    std::vector<CudnnCandidate> candidates;
    for (const Performance& choice : found) {
        if (choice.status != CUDNN_STATUS_SUCCESS) continue;
        const auto call = [=, chosen = describe(task.conv, choice.mathType)] {
            const auto [a, a_data, b, b_data, c, c_data] = operands(chosen);
            check_cudnn(
                run(task.handle, &one, a, a_data, b, b_data, chosen.convolution.get(), choice.algo,
                    task.workspace.data, task.workspace.bytes, &zero, c, c_data),
                "running an algorithm");
        };
        candidates.push_back({.name = "algorithm " + std::to_string(choice.algo) + " math " +
                                      std::to_string(choice.mathType),
                              .prepare = [call]() -> Call { return call; }});
    }
    return candidates;
}

}  // namespace

std::vector<CudnnCandidate> legacy_candidates(const CudnnTask& task) {
    const auto input = [task](const LegacyDescriptors& all) {
        return std::tuple{all.input.get(), task.input};
    };
    const auto filter = [task](const LegacyDescriptors& all) {
        return std::tuple{all.filter.get(), task.filter};
    };
    const auto output = [task](const LegacyDescriptors& all) {
        return std::tuple{all.output.get(), task.output};
    };
    const auto in_order = [](const auto&... parts) {
        return [=](const LegacyDescriptors& all) { return std::tuple_cat(parts(all)...); };
    };
    if (task.conv.direction == ConvDirection::forward) {
        return search<cudnnConvolutionFwdAlgoPerf_t>(task, in_order(input, filter, output),
                                                     cudnnFindConvolutionForwardAlgorithmEx,
                                                     cudnnConvolutionForward);
    }
    if (task.conv.direction == ConvDirection::backward_data) {
        return search<cudnnConvolutionBwdDataAlgoPerf_t>(
            task, in_order(filter, output, input), cudnnFindConvolutionBackwardDataAlgorithmEx,
            cudnnConvolutionBackwardData);
    }
    return search<cudnnConvolutionBwdFilterAlgoPerf_t>(
        task, in_order(input, output, filter), cudnnFindConvolutionBackwardFilterAlgorithmEx,
        cudnnConvolutionBackwardFilter);
}

}  // namespace wavetile::profiler
