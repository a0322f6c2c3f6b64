// Puts a problem in cuDNN's terms, and gathers the candidates of both of its interfaces.
#include "benchmark/peer/cudnn_task.hpp"

namespace wavetile::profiler {

namespace {

template <int count>
CudnnSizes cudnn_sizes(const Array<Long, count>& values) {
    return {values.begin(), values.end()};
}

template <int rank>
CudnnTask task_of(const Problem& problem, const ConvProblem<rank>& sizes,
                  const ProblemTensors& tensors) {
    using enum ConvDirection;
    const ConvWorkload& conv = *problem.conv();
    // cuDNN multiplies floats as tf32 unless it is told not to.
    if (conv.types.input == "f32") throw Failure("cuDNN is not a peer for f32");
    // cuDNN's graph API takes every pointer as writable.
    const auto tensor = [&](const typename ConvProblem<rank>::Tensor& shape,
                            ConvDirection written_in, const void* data) {
        const bool is_written = conv.direction == written_in;
        return CudnnTensor{.type = cudnn_type(is_written ? conv.types.output : conv.types.input),
                           .lengths = cudnn_sizes(shape.lengths),
                           .strides = cudnn_sizes(shape.strides),
                           .data = const_cast<void*>(data)};
    };
    const void* input = tensors.first.device;
    const void* filter = tensors.second.device;
    const void* output = tensors.output;
    if (conv.direction == backward_data) std::swap(input, output);
    if (conv.direction == backward_weight) std::swap(filter, output);

    constexpr auto ones = ConvProblem<rank>::Axes::filled(1);
    const ConvProblem<rank> one_pixel{
        .in_channels = 1, .out_channels = sizes.out_channels, .input = ones, .filter = ones};
    return {.direction = conv.direction,
            .order = conv.order,
            .input = tensor(sizes.input_tensor(conv.order), backward_data, input),
            .filter = tensor(sizes.filter_tensor(conv.order), backward_weight, filter),
            .output = tensor(sizes.output_tensor(conv.order), forward, output),
            .is_fused = problem.is_fused,
            .bias = tensor(one_pixel.output_tensor(conv.order), forward, tensors.bias.device),
            .residual = tensor(sizes.output_tensor(conv.order), forward, tensors.residual.device),
            .sum_type = conv.types.input == "i8" ? CUDNN_DATA_INT32 : CUDNN_DATA_FLOAT,
            .mode = sizes.flip_filter ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION,
            .groups = static_cast<int>(sizes.groups),
            .stride = cudnn_sizes(sizes.stride),
            .dilation = cudnn_sizes(sizes.dilation),
            .pad_before = cudnn_sizes(sizes.pad_before),
            .pad_after = cudnn_sizes(sizes.pad_after)};
}

class Cudnn final : public VendorLibrary {
public:
    Cudnn(Stream stream, int threads) : handles_(threads) {
        for (Shared<cudnnHandle_t>& handle : handles_) handle = cudnn_handle_on(stream);
    }

    std::vector<Candidate> candidates(const Problem& problem, const ProblemTensors& tensors,
                                      Workspace workspace) const override {
        CudnnTask task =
            std::visit([&](const auto& sizes) { return task_of(problem, sizes, tensors); },
                       problem.conv()->problem);
        task.handles = handles_;
        task.workspace = workspace;
        std::vector<Candidate> all;
        const auto add = [&](const char* interface, const auto& candidates_for) {
            try {
                for (const Candidate& candidate : candidates_for(task)) all.push_back(candidate);
            } catch (const Failure& failure) {
                warn(problem.title() + ": cuDNN's " + interface +
                     " is left out: " + failure.what());
            }
        };
        add("graph API", backend_candidates);
        add("legacy interface", legacy_candidates);
        return all;
    }

private:
    std::vector<Shared<cudnnHandle_t>> handles_;
};

}  // namespace

std::string cudnn_version() { return "cuDNN " + std::to_string(cudnnGetVersion()); }

std::unique_ptr<VendorLibrary> open_cudnn(Stream stream, int threads) {
    return std::make_unique<Cudnn>(stream, threads);
}

}  // namespace wavetile::profiler
