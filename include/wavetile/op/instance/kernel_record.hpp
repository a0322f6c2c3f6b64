// A compiled GEMM kernel as a value. The planner works on these, so it is compiled once and not
// once for each instance.
#pragma once

#include "wavetile/core/number.hpp"
#include "wavetile/op/gemm_views.hpp"
#include "wavetile/op/instance/staged_resources.hpp"
#include "wavetile/op/lower/launch_arguments.hpp"
#include "wavetile/runtime/description.hpp"

namespace wavetile::detail {

/// What the schedule and the cost model need to know of a GEMM.
struct GemmSize {
    /// As the kernel sees them, with any runs padded.
    Long batch;
    Long m;
    Long n;
    Long k;
    /// The share of `k` that is not such padding.
    double filled_depth = 1;
    /// Each element of the three tensors once.
    double memory_bytes = 0;
    /// Whether results leave by the asynchronous kernel's fast way, and whether lanes then store
    /// single elements.
    bool stores_boxes = true;
    bool stores_elements = false;
    /// For A and B.
    Array<bool, 2> is_im2col{};
};

/// The same for a direct kernel. Times are those of a compute unit that does nothing else.
struct StencilWork {
    int slabs;
    /// Of one slab. A block takes one at a time.
    int items;
    double item_cycles;
    /// For each block.
    double setup_cycles;
};

/// A kernel's arguments in the making. All but the schedule and the partial sums are filled in.
struct LoweredGemm {
    LaunchArguments arguments;
    GemmSize size;
    StencilWork stencil_work;
    Output* output;
    Schedule* schedule;
    Companions companions;

    template <class Job>
    Job& start() {
        Job& job = arguments.start<Job>();
        output = &job.output;
        schedule = &job.schedule;
        arguments.note_address(&job.output.data);
        arguments.note_address(&job.output.partial_sums);
        return job;
    }
};

struct KernelRecord {
    KernelEntry entry;
    GemmInstance instance;
    /// "mfma", "wmma", "mma", "wgmma" or "fma".
    const char* multiply;
    NumberFacts input;
    NumberFacts output;
    int sum_bytes;
    /// Its A is the operation's second operand.
    bool is_swapped;
    /// Fills in the arguments, or names the rule that the views break.
    Status (*lower)(const KernelRecord&, const Call&, const GemmViews&, LoweredGemm&);
    bool repacks_output;
    /// For the staged main loop.
    StepDemand demand{};
};

/// With no padding.
WAVETILE_NOINLINE inline GemmSize size_of(const KernelRecord& kernel, const GemmViews& views) {
    const auto elements = [](const AffineMatrix& matrix) {
        double count = 1, span = 1;
        for (const AffineSide& side : matrix.sides) {
            for (const AffineAxis& axis : side) {
                count *= static_cast<double>(axis.length);
                span += static_cast<double>(axis.length - 1) *
                        abs(static_cast<double>(axis.step.offset()));
            }
        }
        return count == 0 ? 0 : min(count, span);
    };
    return {.batch = views.batch(),
            .m = views.m(),
            .n = views.n(),
            .k = views.k(),
            .memory_bytes = (elements(views.a) + elements(views.b)) * kernel.input.bytes +
                            elements(views.d) * kernel.output.bytes};
}

struct KernelList {
    const KernelRecord* first;
    int count;

    const KernelRecord* begin() const { return first; }
    const KernelRecord* end() const { return first + count; }
};

}  // namespace wavetile::detail
