// A compiled GEMM kernel as a value. The planner works on these, so it is compiled once and not
// once for each instance.
#pragma once

#include <new>

#include "wavetile/core/number.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/op/gemm_views.hpp"
#include "wavetile/runtime/description.hpp"

namespace wavetile::detail {

/// As the kernel sees it, with any runs padded.
struct GemmSize {
    Long batch;
    Long m;
    Long n;
    Long k;
};

/// A kernel's arguments in the making. All but the schedule and the partial sums are filled in.
struct LoweredGemm {
    GemmSize size;
    Output* output;
    Schedule* schedule;
    int job_bytes;
    Array<Companion, max_companions> companions;
    alignas(TmaJob) Byte bytes[max_argument_bytes];

    template <class Job>
    Job& start() {
        Job& job = *new (bytes) Job{};
        output = &job.output;
        schedule = &job.schedule;
        job_bytes = sizeof(Job);
        return job;
    }
};

struct KernelRecord {
    KernelEntry entry;
    GemmInstance instance;
    /// "mfma", "mma", "wgmma" or "fma".
    const char* multiply;
    NumberFacts input;
    NumberFacts output;
    int sum_bytes;
    /// Its A is the operation's second operand.
    bool is_swapped;
    /// Fills in the arguments, or names the rule that the views break. Tensor maps are encoded only
    /// for a call that has its extras, since a plan's has no real pointers.
    Status (*lower)(const KernelRecord&, const Call&, const GemmViews&, LoweredGemm&);
};

struct KernelList {
    const KernelRecord* first;
    int count;

    const KernelRecord* begin() const { return first; }
    const KernelRecord* end() const { return first + count; }
};

}  // namespace wavetile::detail
