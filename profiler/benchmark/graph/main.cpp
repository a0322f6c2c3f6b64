// wavetile-graph-benchmark: times a fused graph against the template written by hand, and the
// host's share of `execute`.
#include <cstdio>
#include <cstring>
#include <list>

#include "benchmark/graph/by_hand.hpp"
#include "benchmark/host_time.hpp"
#include "benchmark/square_layer.hpp"
#include "host/failure.hpp"
#include "host/tensors.hpp"
#include "wavetile/graph.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::profiler {
namespace {

using graph::PointwiseMode;
using graph::TensorPointer;

void check_graph(const graph::Error& error) {
    if (error.is_bad()) throw Failure(error.get_message());
}

/// A graph of f16 tensors, channels last, with their memory.
class TimedGraph {
public:
    explicit TimedGraph(Stream stream) : handle_(stream) {
        nodes.set_io_data_type(graph::DataType::HALF);
    }

    graph::Graph nodes;

    TensorPointer input(const graph::Sizes& dims) {
        const graph::Sizes strides =
            graph::packed_strides(dims, graph::channels_last_order(dims.size()));
        return graph::Graph::tensor(graph::TensorAttributes().set_dim(dims).set_stride(strides));
    }

    TensorPointer apply(PointwiseMode mode, const TensorPointer& a,
                        const TensorPointer& b = nullptr) {
        return nodes.pointwise(a, b, graph::PointwiseAttributes().set_mode(mode));
    }

    graph::PlanSummary build(const TensorPointer& output) {
        output->set_output(true);
        check_graph(nodes.build(&handle_));
        for (const TensorPointer& tensor : nodes.description().tensors()) {
            if (tensor->get_is_virtual() || tensor->get_is_pass_by_value()) continue;
            // Reals, since a GPU runs faster on simple numbers.
            const Values values = [](Long offset) {
                return static_cast<double>(offset * 7919 % 2003 - 1001) / 4096;
            };
            const HostTensor host(element_type_named("f16"), tensor->get_volume(), values);
            pointers_[tensor->get_uid()] = buffers_.emplace_back(uploaded(host)).data();
        }
        graph::PlanSummary plan;
        check_graph(nodes.describe_plan(plan));
        workspace_ = checked(DeviceBuffer::allocate(plan.workspace_bytes));
        return plan;
    }

    f16* memory_of(const TensorPointer& tensor) const {
        return static_cast<f16*>(pointers_.at(tensor->get_uid()));
    }

    Call call() {
        return [this] { check_graph(nodes.execute(&handle_, pointers_, workspace_.data())); };
    }

private:
    graph::Handle handle_;
    graph::VariantPack::ByUid pointers_;
    std::list<DeviceBuffer> buffers_;
    DeviceBuffer workspace_;
};

/// Those of ResNet-50's four stages, or for the emulator one small one.
std::vector<SquareLayer> layers_for(const Device& device) {
    if (device.is_emulated) return {{.batch = 2, .in_channels = 16, .out_channels = 32, .side = 6}};
    return {{.in_channels = 64, .out_channels = 64, .side = 56, .taps = 3},
            {.in_channels = 64, .out_channels = 256, .side = 56, .taps = 1},
            {.in_channels = 128, .out_channels = 128, .side = 28, .taps = 3},
            {.in_channels = 128, .out_channels = 512, .side = 28, .taps = 1},
            {.in_channels = 256, .out_channels = 256, .side = 14, .taps = 3},
            {.in_channels = 256, .out_channels = 1024, .side = 14, .taps = 1},
            {.in_channels = 512, .out_channels = 512, .side = 7, .taps = 3},
            {.in_channels = 512, .out_channels = 2048, .side = 7, .taps = 1}};
}

class GraphBench {
public:
    GraphBench() {
        std::printf("%s%s\n", device_.name,
                    device_.is_emulated ? ": these times are the emulator's" : "");
    }

    int run() {
        for (const SquareLayer& layer : layers_for(device_)) race_block(layer);
        time_layers();
        return has_differed_ ? 1 : 0;
    }

private:
    void print_host_time(const char* name, const graph::PlanSummary& plan, const Call& call) const {
        int launches = 0;
        for (const graph::KernelSummary& kernel : plan.kernels) launches += kernel.launches;
        call();
        const double microseconds =
            host_microseconds_of({call}, device_.is_emulated ? 0.0 : 0.1, device_, stream_.get())
                .front();
        std::printf("%s: %d launches, %.2f us of the host's time for each\n", name, launches,
                    microseconds / launches);
    }

    std::vector<f16> result_of(const Call& call, f16* output, Long elements) const {
        std::vector<f16> host(elements);
        check(detail::backend::fill(output, 0xFF, elements * sizeof(f16)));
        call();
        check(synchronize(stream_.get()));
        check(detail::backend::download(host.data(), output, elements * sizeof(f16)));
        return host;
    }

    /// Races the graph against the template twice: with the graph's solution, and with its own.
    void race_block(const SquareLayer& layer) {
        const auto [batch, in, out, image, taps, stride] = layer;
        const ConvProblem<2> problem = problem_of(layer);
        const Long pad = problem.pad_before[0];
        TimedGraph timed(stream_.get());
        const TensorPointer x = timed.input({batch, in, image, image}),
                            w = timed.input({out, in, taps, taps});
        const TensorPointer bias = timed.input({1, out, 1, 1}),
                            z = timed.input({batch, out, image, image});
        TensorPointer y = timed.nodes.conv_fprop(x, w,
                                                 graph::ConvFpropAttributes()
                                                     .set_padding({pad, pad})
                                                     .set_stride({stride, stride})
                                                     .set_dilation({1, 1}));
        y = timed.apply(PointwiseMode::ADD, timed.apply(PointwiseMode::ADD, y, bias), z);
        y = timed.apply(PointwiseMode::RELU_FWD, y);
        const graph::PlanSummary plan = timed.build(y);
        const std::string& solution = plan.kernels.front().name;

        const BlockTensors tensors{timed.memory_of(x), timed.memory_of(w), timed.memory_of(bias),
                                   timed.memory_of(z), timed.memory_of(y)};
        const HandWritten same = block_by_hand(problem, tensors, solution.c_str(), stream_.get());
        const HandWritten own = block_by_hand(problem, tensors, nullptr, stream_.get());
        const auto expected = result_of(same.call, tensors.y, y->get_volume());
        const auto actual = result_of(timed.call(), tensors.y, y->get_volume());
        const bool is_same =
            std::memcmp(expected.data(), actual.data(), actual.size() * sizeof(f16)) == 0;
        has_differed_ |= !is_same;

        std::vector<Replay> replays;
        own.call();
        const int calls = calls_to_fill_replay(milliseconds_of(own.call, stream_.get()));
        for (const Call& call : {timed.call(), same.call, own.call}) {
            replays.emplace_back(call, calls, stream_.get());
        }
        const std::vector<double> times =
            race(replays, {.seconds = device_.is_emulated ? 0.0 : 1.0});
        std::printf("n=%lld c=%lld k=%lld image=%lld taps=%lld: the bits %s\n", batch, in, out,
                    image, taps, is_same ? "are the template's" : "DIFFER from the template's");
        std::printf("  graph     %9.4f ms  %s\n", times[0], solution.c_str());
        std::printf("  template  %9.4f ms  the same solution; the graph takes %.3f of its time\n",
                    times[1], times[0] / times[1]);
        std::printf("  template  %9.4f ms  its own pick, %s; %.3f\n", times[2],
                    own.solution.c_str(), times[0] / times[2]);
        print_host_time("  execute", plan, timed.call());
    }

    /// Layers work out their launches on every run, so they cost the host the most.
    void time_layers() {
        TimedGraph timed(stream_.get());
        const TensorPointer x = timed.input({4, 16, 8, 8}), channels = timed.input({1, 16, 1, 1});
        TensorPointer y = timed.nodes.batchnorm(x, channels, channels,
                                                graph::BatchnormAttributes().set_epsilon(1e-5F))[0];
        y = timed.apply(PointwiseMode::RELU_FWD, timed.apply(PointwiseMode::ADD, y, x));
        y->set_data_type(graph::DataType::HALF);
        y = timed.nodes.layernorm(y, channels, channels,
                                  graph::LayernormAttributes()
                                      .set_forward_phase(graph::NormFwdPhase::INFERENCE)
                                      .set_epsilon(1e-5F))[0];
        const graph::PlanSummary plan = timed.build(y);
        print_host_time("batch norm + add + ReLU + layer norm", plan, timed.call());
    }

    Device device_ = checked(current_device());
    OwnedStream stream_ = checked(OwnedStream::create());
    bool has_differed_ = false;
};

}  // namespace
}  // namespace wavetile::profiler

int main(int argc, char** /*argv*/) {
    namespace profiler = wavetile::profiler;
    return profiler::run_program("wavetile-graph-benchmark", [argc] {
        if (argc > 1) throw profiler::Failure("it takes no arguments");
        return profiler::GraphBench().run();
    });
}
