// The manual's code that no example has. check_code.py holds the manual to it.
// clang-format off
#include <wavetile/conv.hpp>
#include <wavetile/epilogues.hpp>
#include <wavetile/inspection.hpp>
#include <wavetile/layer_references.hpp>
#include <wavetile/layers.hpp>
#include <wavetile/online.hpp>
#include <wavetile/online_layers.hpp>
#include <wavetile/tune.hpp>

namespace wt = wavetile;

WAVETILE_EPILOGUE(Offset,
    float amount;
    WAVETILE_DEVICE float operator()(float sum) const { return sum + amount; });
using Mine = wt::ConvForward<wt::f16, wt::Nhwc, wt::Tiling{}, wt::Chain<Offset, wt::Relu>>;

struct Axpy {
    float alpha;
    WAVETILE_DEVICE float operator()(float x, float y) const { return alpha * x + y; }
};

// Inline and never called, so that no code is generated.
struct Manual {
    const wt::f16 *x, *w;
    const float *scale, *bias;
    wt::f16* y;
    wt::Stream stream;

    wt::Status read_me() const {
        const wt::ConvProblem<2> problem{.batch = 128, .in_channels = 192, .out_channels = 256,
                                         .input = {71, 71}, .filter = {3, 3}, .stride = {2, 2},
                                         .pad_before = {1, 1}, .pad_after = {1, 1}};
        wt::Status status = wt::ConvForward<wt::f16, wt::Nhwc>::run(problem, {x, w, y}, stream);
        return status;
    }

    wt::Status running(const wt::ConvProblem<2>& problem, void* workspace) const {
        using Conv = wt::ConvForward<wt::f16, wt::Nhwc>;
        WAVETILE_TRY(Conv::run(problem, {x, w, y}, stream));

        const auto plan = Conv::plan(problem);   // a Result: a plan, or a Status
        if (!plan) return plan.status();
        return plan->run({x, w, y}, {workspace, plan->workspace_bytes()}, stream);
    }

    wt::Status layers() const {
        const auto shape = wt::TensorShape::images({128, 256, 56, 56}, wt::Nhwc::order);
        const wt::BatchNormProblem problem{.shape = shape};

        using Norm = wt::BatchNormForward<wt::f16>;
        const auto workspace = wt::DeviceBuffer::allocate(*Norm::workspace_bytes(problem));
        WAVETILE_TRY(Norm::run(problem, {.x = x, .scale = scale, .bias = bias, .y = y}, *workspace, stream));
        return wt::ActivationForward<wt::f16, wt::Relu>::run(shape, {y, y}, {}, stream);
    }

    wt::Status elementwise(const wt::TensorShape& matrix, const wt::TensorShape& row) const {
        using Operation = wt::Elementwise<Axpy, wt::Inputs<wt::f16, wt::f32>, wt::Outputs<wt::f16>>;
        return Operation::run({.inputs = {matrix, row}, .outputs = {matrix}}, {x, bias, y}, Axpy{2}, stream);
    }

    wt::Status online_layers(const wt::SoftmaxProblem& softmax, const wt::ElementwiseProblem& problem) const {
        WAVETILE_TRY((wt::SoftmaxForward<wt::f16, wt::Online>::run(softmax, {x, y}, stream)));

        const auto gate = wt::OnlineElementwise::create({
            .type = "Gate",
            .source = "struct Gate { WAVETILE_DEVICE float operator()(float a, float b) const"
                      " { return wavetile::Silu{}(a) * b; } };",
            .inputs = {"f16", "f16"}, .outputs = {"f16"}});
        if (!gate) return gate.status();
        return gate->run(problem, std::vector<const void*>{x, w}, std::vector<void*>{y}, {}, stream);
    }

    static bool references(const wt::SoftmaxProblem& problem, const float* host_x, const float* host_y) {
        const auto expected = wt::reference::softmax_forward(problem, wt::reference::elements(host_x));
        const auto verdict = wt::reference::verify(expected, wt::reference::elements(host_y));
        return verdict.passed();
    }

    wt::Result<wt::Statistics> inspected(const wt::ConvProblem<2>& problem) const {
        auto inspection = wt::Inspection::start({.checks = true, .counts = true});
        if (!inspection) return inspection.status();   // `unsupported` on a GPU

        WAVETILE_TRY((wt::ConvForward<wt::f16, wt::Nhwc>::run(problem, {x, w, y})));   // or any launch
        return inspection->take_statistics();
    }

    static wt::Result<const void*> online(wt::Target target) {
        const wt::online::KernelSource source{.text = R"(
            #include "wavetile/device_code.hpp"
            struct Number {
                using Arguments = int*;
                static constexpr int threads = 64;
                static constexpr int lds_bytes = 0;
                WAVETILE_HOST_DEVICE static constexpr bool runs_on(wavetile::Target) { return true; }
                WAVETILE_DEVICE static void run(int* const& output, wavetile::Byte*) {
                    output[wavetile::arch::thread_index()] = VALUE;
                }
            };)", .kernel = "Number"};

        const auto kernel = wt::online::compile(source, target, {.flags = {"-DVALUE=7"}});
        if (!kernel) return kernel.status();
        return wt::online::load(*kernel);
    }
};
